#pragma once

#include "app/points/point_fit.h"
#include "ui/model/workspace.h"

namespace warplens::ui {

/// How the warp is being set.
enum class WarpView { Matrix, Corners, Points };

/// What a click on the source adds.
enum class Placing { Nothing, Pairs, Face, Page };

/// How the warp's matrix stands to the document's pairs.
struct FitState {
    /// Under the matrix as it is now.
    PairResiduals residuals{};
    /// Why the pairs cannot be fitted; empty if they can.
    std::string refusal{};
    /// False once the matrix has been changed in another way.
    bool isFitted = false;

    /// The pair with the largest residual, unless all are met.
    [[nodiscard]] std::optional<std::size_t> worst() const;
};

/// What the warp's editor and its marks on the pictures share, and the edits that both make. Each
/// edit is one undo step, and fits the matrix anew. Pairs that cannot be fitted are kept, and so is
/// the last good matrix.
class PointTool : public QObject {
    Q_OBJECT

public:
    using End = Point PointPair::*;

    /// Each workspace has one.
    static PointTool& of(Workspace& workspace);

    Workspace& workspace() { return m_workspace; }
    [[nodiscard]] const std::vector<PointPair>& pairs() const {
        return m_workspace.document().pointPairs;
    }
    [[nodiscard]] const FitState& fit() const { return m_fit; }

    [[nodiscard]] WarpView view() const { return m_view; }
    void setView(WarpView view);
    /// Whether a warp is chosen, and is being set from points.
    [[nodiscard]] bool showsPoints() const;

    [[nodiscard]] FitKind kind() const { return m_kind; }
    void setKind(FitKind kind);
    [[nodiscard]] std::optional<std::size_t> chosenPair() const { return m_chosenPair; }
    void choosePair(std::optional<std::size_t> pair);

    [[nodiscard]] Placing placing() const;
    /// A face or a page takes the points that are there if they are as many as it needs, and are
    /// not in use for one already. Otherwise it starts with none.
    void setPlacing(Placing placing);
    /// Whether a face or a page still lacks points. Until it has them, nothing is fitted.
    [[nodiscard]] bool isGathering() const;
    /// What to click next; empty if clicks add nothing.
    [[nodiscard]] QString prompt() const;

    /// Its target is where the matrix takes it now.
    void add(Point point);
    void move(std::size_t pair, End end, Point to);
    void remove(std::size_t pair);
    void clear();
    void fitAgain();
    /// One point or pair is added, and more replace all. Points alone keep the targets if they are
    /// as many; otherwise five are a face, and four a page.
    void paste(const std::string& text);
    void pasteTargets(const std::string& text);

    /// For an edit to call. The corners that are being set, a page and a face follow the new size.
    void resizeOutput(Document& document, std::optional<Size> size) const;

signals:
    void modeChanged();
    /// The pairs, the fit or the prompt may be different.
    void fitChanged();
    /// The pictures' marks have changed, perhaps with no change to the matrix.
    void marksChanged();
    /// A face or a page has given the output its own size.
    void outputResized();

private:
    explicit PointTool(Workspace& workspace);

    [[nodiscard]] stage::Warp* warpIn(Document& document) const;
    [[nodiscard]] Size inputIn(const Document& document) const;
    [[nodiscard]] Point landingOf(Document& document, Point point) const;
    void edit(const QString& title, const Workspace::Edit& change);
    void append(Document& document, const PointPair& pair);
    void aimAtTargets(Document& document, Placing task);
    [[nodiscard]] stage::Warp fitted(Document document, FitKind kind) const;
    [[nodiscard]] FitState stateFor(FitKind kind) const;
    void followDocument();

    Workspace& m_workspace;
    WarpView m_view = WarpView::Matrix;
    /// A face or a page stays here when it is complete, so that undoing a click asks for it again.
    Placing m_task = Placing::Nothing;
    /// A session does not store it. It is the kind whose fit the matrix is.
    FitKind m_kind = FitKind::Similarity;
    FitState m_fit;
    std::optional<std::size_t> m_chosenPair;
    bool m_opensSession = false;
};

} // namespace warplens::ui
