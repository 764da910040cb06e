#pragma once

#include "app/engine/engine.h"
#include "ui/model/view_options.h"
#include "ui/model/viewport.h"
#include "ui/model/workspace.h"

#include <atomic>

namespace warplens::ui {

class CodeModel;
class Diagnosis;
class LabelModel;

/// What the widgets share. It turns the document and the view into requests to the engine, and
/// brings the results back to the UI thread. Widgets talk to it, never to each other.
class Model : public QObject {
    Q_OBJECT

public:
    explicit Model(Backends& backends);
    ~Model() override;

    Backends& backends() { return m_backends; }
    Workspace& workspace() { return m_workspace; }
    [[nodiscard]] const Workspace& workspace() const { return m_workspace; }
    [[nodiscard]] const Document& document() const { return m_workspace.document(); }
    /// The job behind the pictures; null while there is no output.
    [[nodiscard]] const Job* job() const;
    /// The output's batch, and the channels of the output or the source pane, whichever has more.
    [[nodiscard]] Shape shownShape() const;
    [[nodiscard]] LabelModel& labels() const { return *m_labels; }
    [[nodiscard]] CodeModel& code() const { return *m_code; }

    [[nodiscard]] Diagnosis& diagnosis() const { return *m_diagnosis; }

    Viewport& sourceViewport() { return m_sourceViewport; }
    Viewport& outputViewport() { return m_outputViewport; }
    Viewport& modesViewport() { return m_modesViewport; }
    Viewport& visibleOutputViewport() {
        return m_view.modesOpen ? m_modesViewport : m_outputViewport;
    }

    [[nodiscard]] const ViewOptions& view() const { return m_view; }
    void changeView(const std::function<void(ViewOptions&)>& change);
    [[nodiscard]] Display display() const;
    /// Whether the source, with its labels, has the room of all four panes.
    [[nodiscard]] bool showsSourceAlone() const { return m_sourceAlone; }

    [[nodiscard]] PaneLayout layout() const;
    /// Those that are in sight, in order.
    [[nodiscard]] std::vector<PaneKind> panes() const;
    /// Choosing two panes or one again steps through what they can show.
    void chooseLayout(PaneLayout layout);
    /// Gives that pane all the room, or gives the room back.
    void toggleEnlarged(PaneKind pane);
    /// The side that has no picture, because its shape is not that of the other.
    [[nodiscard]] std::optional<int> unfitSide() const;

    /// Pins the probe, and brings the place that it samples into the source view.
    void pin(std::optional<Pixel> pixel);
    /// Pins a neighbour of the probed pixel, or else the pixel in the middle of the view.
    void stepProbe(int across, int down);
    /// Pins the probe, and zooms in far enough to read the pixel's numbers.
    void goTo(Pixel pixel);
    /// The same in that item, and in that channel if there are more than colour shows.
    void goTo(const ValuePosition& value);

    /// Every padding, without align_corners and then with it; none unless there is a warp or a
    /// grid.
    [[nodiscard]] std::vector<Overrides> modeVariants() const;

    [[nodiscard]] const Results& results() const { return m_results; }
    /// Whether the pictures show something other than the settings ask for.
    [[nodiscard]] bool stale() const { return m_workspace.stale() || !m_results.failure.empty(); }
    /// Whether `results` holds everything for the present document and view.
    [[nodiscard]] bool complete();

signals:
    void viewChanged();
    void resultsChanged();
    void sourceAloneChanged(bool alone);
    /// News for the user that belongs to no field.
    void notice(const QString& text);

private:
    void followDocument();
    void followLabels();
    void request();
    void collect();
    [[nodiscard]] std::optional<Point> sampledPoint(Pixel pixel) const;
    [[nodiscard]] Region profileLine();
    [[nodiscard]] bool onlyCutsTiles() const;

    Backends& m_backends;
    Workspace m_workspace;
    std::unique_ptr<LabelModel> m_labels;
    std::unique_ptr<CodeModel> m_code;
    std::unique_ptr<Diagnosis> m_diagnosis;
    Viewport m_sourceViewport;
    Viewport m_outputViewport;
    Viewport m_modesViewport;
    ViewOptions m_view;
    /// The kinds of the stages that are shown. With others, the output is another space.
    std::vector<std::size_t> m_shownKinds;
    bool m_followingDocument = false;
    bool m_sourceAlone = false;
    std::optional<PaneLayout> m_layoutBeforeEnlarging;
    Results m_results;
    std::atomic<bool> m_collectQueued{false};
    // Last, so that its lanes stop before anything that they call goes.
    Engine m_engine;
};

} // namespace warplens::ui
