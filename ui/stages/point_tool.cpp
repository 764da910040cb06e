#include "ui/stages/point_tool.h"

#include "app/points/point_targets.h"
#include "app/points/points_text.h"
#include "ui/stages/warp_geometry.h"

#include <cmath>

namespace warplens::ui {
namespace {

/// In pixels: a residual that shows as 0.00.
constexpr double kMetResidual = 0.005;

PointLists pointListsOf(const std::vector<PointPair>& pairs) {
    PointLists lists;
    for (const PointPair& pair : pairs) {
        lists.from.push_back(pair.from);
        lists.to.push_back(pair.to);
    }
    return lists;
}

void setPointLists(Document& document, const PointLists& lists) {
    document.pointPairs.clear();
    for (std::size_t i = 0; i < lists.from.size(); ++i)
        document.pointPairs.push_back({lists.from[i], lists.to[i]});
}

/// Prints of float32 differ in their last digits.
bool areSamePoints(const std::vector<Point>& some, const std::vector<Point>& others) {
    return std::equal(some.begin(), some.end(), others.begin(), others.end(), [](Point a, Point b) {
        return std::hypot(a.x - b.x, a.y - b.y) < kMetResidual;
    });
}

/// None for free pairs.
std::vector<Point> targetsOfTask(Placing task, Size output) {
    return task == Placing::Face   ? faceTargets(output.height)
           : task == Placing::Page ? cornerPixels(output)
                                   : std::vector<Point>{};
}

std::size_t pointsOfTask(Placing task) {
    return targetsOfTask(task, kFaceSize).size();
}

} // namespace

std::optional<std::size_t> FitState::worst() const {
    return residuals.rms >= kMetResidual ? std::optional(residuals.worst) : std::nullopt;
}

PointTool::PointTool(Workspace& workspace) : QObject(&workspace), m_workspace(workspace) {
    connect(&workspace, &Workspace::sessionOpening, this, [this] { m_opensSession = true; });
    connect(&workspace, &Workspace::documentChanged, this, &PointTool::followDocument);
    connect(this, &PointTool::modeChanged, this, &PointTool::marksChanged);
}

PointTool& PointTool::of(Workspace& workspace) {
    auto* tool = workspace.findChild<PointTool*>({}, Qt::FindDirectChildrenOnly);
    return tool ? *tool : *new PointTool(workspace);
}

stage::Warp* PointTool::warpIn(Document& document) const {
    Stage* chosen = m_workspace.choice().stageIn(document);
    return chosen && m_workspace.hasSource() ? chosen->as<stage::Warp>() : nullptr;
}

Size PointTool::inputIn(const Document& document) const {
    return m_workspace.choice().inputIn(document).shape.size();
}

Point PointTool::landingOf(Document& document, Point point) const {
    const Point landed = forwardMatrix(*warpIn(document), inputIn(document))(point);
    return std::isfinite(landed.x + landed.y) ? landed : point;
}

bool PointTool::showsPoints() const {
    const Stage* chosen = m_workspace.choice().stageIn(m_workspace.document());
    return m_view == WarpView::Points && m_workspace.hasSource() && chosen &&
           chosen->as<stage::Warp>();
}

void PointTool::setView(WarpView view) {
    if (std::exchange(m_view, view) == view)
        return;
    m_task = Placing::Nothing;
    followDocument();
    emit modeChanged();
}

void PointTool::setKind(FitKind kind) {
    m_kind = kind;
    edit("Change the kind of fit", [](Document&) {});
}

void PointTool::choosePair(std::optional<std::size_t> pair) {
    if (std::exchange(m_chosenPair, pair) != pair)
        emit marksChanged();
}

bool PointTool::isGathering() const {
    return pairs().size() < pointsOfTask(m_task);
}

Placing PointTool::placing() const {
    return m_task == Placing::Pairs || isGathering() ? m_task : Placing::Nothing;
}

void PointTool::setPlacing(Placing placing) {
    m_task = placing;
    if (pointsOfTask(placing) > 0)
        edit(placing == Placing::Face ? "Align a face" : "Rectify a page", [&](Document& document) {
            const Size output = warpIn(document)->outputSize(inputIn(document));
            if (pairs().size() == pointsOfTask(placing) &&
                !areSamePoints(pointListsOf(pairs()).to, targetsOfTask(placing, output)))
                aimAtTargets(document, placing);
            else
                document.pointPairs.clear();
        });
    emit fitChanged();
    emit marksChanged();
}

QString PointTool::prompt() const {
    constexpr std::array kLandmarks{"the eye on the left", "the eye on the right",
                                    "the tip of the nose", "the mouth's left corner",
                                    "the mouth's right corner"};
    if (!isGathering())
        return m_task == Placing::Pairs ? "Click to add a point" : "";
    return QString("Click %1 (%2 of %3)")
        .arg(m_task == Placing::Face ? kLandmarks[pairs().size()] : "a corner of the page")
        .arg(pairs().size() + 1)
        .arg(pointsOfTask(m_task));
}

void PointTool::aimAtTargets(Document& document, Placing task) {
    std::vector<Point> points = pointListsOf(document.pointPairs).from;
    if (task == Placing::Page)
        points = clockwiseFromTopLeft(points);
    const Size output = task == Placing::Page ? uprightSize(points) : kFaceSize;
    setPointLists(document, {points, targetsOfTask(task, output)});
    m_kind = task == Placing::Page ? FitKind::Homography : FitKind::Similarity;
    m_chosenPair.reset();
    // The old matrix stays if the fit is refused, and it must then work at the new size.
    stage::Warp& warp = *warpIn(document);
    warp.size = output;
    if (warp.isPerspective())
        setForwardMatrix(warp, inputIn(document), {});
}

void PointTool::append(Document& document, const PointPair& pair) {
    const bool completesTask = document.pointPairs.size() + 1 == pointsOfTask(m_task);
    requireFewEnoughPoints(document.pointPairs.size() + 1);
    m_chosenPair = document.pointPairs.size();
    document.pointPairs.push_back(pair);
    if (completesTask)
        aimAtTargets(document, m_task);
}

void PointTool::add(Point point) {
    edit("Add a point", [&](Document& document) {
        const bool isLandmark = m_task == Placing::Face && isGathering();
        append(document,
               {point, isLandmark ? faceTargets()[pairs().size()] : landingOf(document, point)});
    });
}

void PointTool::move(std::size_t pair, End end, Point to) {
    if (pair < pairs().size())
        edit("Move a point", [&](Document& document) { document.pointPairs[pair].*end = to; });
}

void PointTool::remove(std::size_t pair) {
    if (pair >= pairs().size())
        return;
    // The landmarks after it would otherwise take each other's places.
    if (m_task != Placing::Pairs && !(isGathering() && pair + 1 == pairs().size()))
        m_task = Placing::Nothing;
    edit("Remove a point", [&](Document& document) {
        document.pointPairs.erase(document.pointPairs.begin() + static_cast<Index>(pair));
    });
}

void PointTool::clear() {
    m_task = placing();
    edit("Remove the points", [](Document& document) { document.pointPairs.clear(); });
}

void PointTool::fitAgain() {
    edit("Fit the points", [](Document&) {});
}

void PointTool::paste(const std::string& text) {
    edit("Paste points", [&](Document& document) {
        PointLists pasted = parsePoints(text);
        const std::size_t count = pasted.from.size();
        const bool hasTargets = !pasted.to.empty();
        for (std::size_t i = 0; !hasTargets && i < count; ++i)
            pasted.to.push_back(count > 1 && count == pairs().size()
                                    ? pairs()[i].to
                                    : landingOf(document, pasted.from[i]));
        if (count == 1)
            return append(document, {pasted.from[0], pasted.to[0]});
        if (!hasTargets && isGathering() && count != pointsOfTask(m_task))
            refuse("points", m_task == Placing::Face ? "a face" : "a page", " takes ",
                   pointsOfTask(m_task), ", and the text has ", count);
        m_task = Placing::Nothing;
        setPointLists(document, pasted);
        if (hasTargets && areSamePoints(pasted.to, faceTargets()))
            warpIn(document)->size = kFaceSize;
        for (const Placing task : {Placing::Face, Placing::Page}) {
            if (!hasTargets && count != pairs().size() && count == pointsOfTask(task))
                aimAtTargets(document, task);
        }
    });
}

void PointTool::pasteTargets(const std::string& text) {
    edit("Paste targets", [&](Document& document) {
        const PointLists pasted = parsePoints(text);
        const std::vector<Point>& targets = pasted.to.empty() ? pasted.from : pasted.to;
        if (targets.size() != pairs().size())
            refuse("points", "there are ", pairs().size(), ", but the text has ", targets.size(),
                   " targets");
        m_task = Placing::Nothing;
        setPointLists(document, {pointListsOf(pairs()).from, targets});
    });
}

void PointTool::resizeOutput(Document& document, std::optional<Size> size) const {
    stage::Warp& warp = *warpIn(document);
    const stage::Warp before = warp;
    warp.size = size;
    if (m_view == WarpView::Matrix)
        return;
    const Size input = inputIn(document);
    if (m_view == WarpView::Corners)
        return setCornersOnSource(warp, input, cornersOnSource(before, input));
    const PointLists lists = pointListsOf(document.pointPairs);
    for (const Placing task : {Placing::Face, Placing::Page}) {
        if (m_fit.isFitted &&
            areSamePoints(lists.to, targetsOfTask(task, before.outputSize(input)))) {
            setPointLists(document, {lists.from, targetsOfTask(task, warp.outputSize(input))});
            warp = fitted(document, m_kind);
        }
    }
}

stage::Warp PointTool::fitted(Document document, FitKind kind) const {
    stage::Warp& warp = *warpIn(document);
    setForwardMatrix(warp, inputIn(document), fitPoints(kind, pointListsOf(document.pointPairs)));
    return warp;
}

void PointTool::edit(const QString& title, const Workspace::Edit& change) {
    if (!showsPoints())
        return;
    const Document before = m_workspace.document();
    const auto sizeIn = [this](Document document) { return warpIn(document)->size; };
    m_workspace.edit(title, [&](Document& document) {
        change(document);
        try {
            if (document.pointPairs.size() >= pointsOfTask(m_task))
                *warpIn(document) = fitted(document, m_kind);
        } catch (const Error&) {
            // `fit` says why.
        }
    });
    if (m_workspace.document() == before)
        followDocument();
    if (sizeIn(m_workspace.document()) != sizeIn(before)) {
        emit outputResized();
    }
    emit marksChanged();
}

FitState PointTool::stateFor(FitKind kind) const {
    FitState state;
    Document document = m_workspace.document();
    PointLists lists = pointListsOf(pairs());
    try {
        const Size input = inputIn(document);
        const Homography best = forwardMatrix(fitted(document, kind), input);
        const Homography present = forwardMatrix(*warpIn(document), input);
        state.residuals = residualsOf(present, lists);
        std::transform(lists.from.begin(), lists.from.end(), lists.to.begin(), best);
        state.isFitted = residualsOf(present, lists).rms < 1e-6;
    } catch (const Error& error) {
        state.refusal = std::string(error.what()).substr(error.field().size() + 2);
    }
    return state;
}

void PointTool::followDocument() {
    if (std::exchange(m_opensSession, false)) {
        m_task = Placing::Nothing;
        m_view = pairs().empty() ? WarpView::Matrix : WarpView::Points;
        emit modeChanged();
    }
    if (!showsPoints())
        return;
    if (m_chosenPair && *m_chosenPair >= pairs().size())
        m_chosenPair.reset();
    m_fit = pairs().empty() || isGathering() ? FitState{} : stateFor(m_kind);
    // After an undo, or in a session that was opened, the matrix may be another kind's fit.
    for (const FitKind kind : choicesOf<FitKind>()) {
        if (m_fit.isFitted || m_fit.residuals.distances.empty())
            break;
        if (FitState state = stateFor(kind); state.isFitted) {
            m_fit = std::move(state);
            m_kind = kind;
        }
    }
    emit fitChanged();
}

} // namespace warplens::ui
