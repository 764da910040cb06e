#include "ui/stages/point_marks.h"

#include "ui/canvas/drawing.h"
#include "ui/stages/warp_geometry.h"
#include "ui/widgets/theme.h"

namespace warplens::ui {
namespace {

constexpr double kPointMarkRadius = 4;
constexpr double kPointMarkReach = 8;
constexpr std::size_t kMostNumberedPoints = 20;
constexpr QColor kWorstPointColour{255, 105, 97};

/// The painter is slow, or wrong, with places far outside.
bool isNearView(QPointF place, const ImageView& view) {
    return place.manhattanLength() < 20.0 * (view.width() + view.height());
}

} // namespace

bool PointMarks::isShown() const {
    const Workspace& workspace = m_model.workspace();
    if (!m_tool.showsPoints() || !warpOnSource(workspace))
        return false;
    if (isOnSource())
        return true;
    // An output has the targets' pixels only if no later stage moves them.
    const Job* job = m_model.job();
    const std::optional<std::size_t> move = job ? job->lastMove() : std::nullopt;
    return move && job->steps()[*move].stage == workspace.choice().place && !m_tool.isGathering();
}

std::optional<std::size_t> PointMarks::pairAt(QPointF position, const ImageView& view) const {
    std::optional<std::size_t> nearest;
    // A small face's landmarks lie close together, and a click beside one is meant for the next.
    double reach = m_tool.isGathering() ? kPointMarkRadius : kPointMarkReach;
    for (std::size_t i = 0; i < m_tool.pairs().size(); ++i) {
        const double distance = QLineF(position, view.toWidget(m_tool.pairs()[i].*m_end)).length();
        if (distance < reach) {
            reach = distance;
            nearest = i;
        }
    }
    return nearest;
}

QString PointMarks::dragHint(QPointF position, const ImageView& view) {
    if (!isShown())
        return {};
    if (const auto pair = pairAt(position, view))
        return QString("Drag %1 %2").arg(isOnSource() ? "point" : "target").arg(*pair + 1);
    return isOnSource() ? m_tool.prompt() : QString();
}

void PointMarks::beginDrag(QPointF position, const ImageView& view) {
    m_model.workspace().beginGesture();
    if (!pairAt(position, view))
        m_tool.add(view.toImage(position));
    m_held = pairAt(position, view);
    m_tool.choosePair(m_held);
    if (m_held)
        m_grabOffset = view.toWidget(m_tool.pairs()[*m_held].*m_end) - position;
}

void PointMarks::drag(QPointF position, const ImageView& view) {
    if (m_held)
        m_tool.move(*m_held, m_end, view.toImage(position + m_grabOffset));
}

void PointMarks::endDrag() {
    m_model.workspace().endGesture();
}

void PointMarks::paintResiduals(QPainter& painter, const ImageView& view) const {
    const std::optional<WarpOnSource> warp = warpOnSource(m_model.workspace());
    if (!warp || !m_tool.fit().worst())
        return;
    // Residuals are known only for a matrix that has an inverse.
    const Homography across =
        isOnSource() ? warp->outputToSource
                     : fromOutputToSource(warp->outputToSource, Convention::Forward, {}, {});
    QList<QLineF> lines;
    for (const PointPair& pair : m_tool.pairs()) {
        const QLineF line(view.toWidget(pair.*m_end),
                          view.toWidget(across(isOnSource() ? pair.to : pair.from)));
        if (isNearView(line.p1(), view) && isNearView(line.p2(), view))
            lines << line;
    }
    withHalo(painter, Qt::white, 1.5, [&] { painter.drawLines(lines); });
}

void PointMarks::paint(QPainter& painter, const ImageView& view) {
    if (!isShown())
        return;
    painter.setRenderHint(QPainter::Antialiasing);
    paintResiduals(painter, view);
    const std::vector<PointPair>& pairs = m_tool.pairs();
    QPointF middle;
    for (const PointPair& pair : pairs)
        middle += view.toWidget(pair.*m_end) / static_cast<double>(pairs.size());
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        const QPointF at = view.toWidget(pairs[i].*m_end);
        if (!isNearView(at, view))
            continue;
        const bool isChosen = i == m_tool.chosenPair();
        const bool isWorst = i == m_tool.fit().worst();
        const QColor colour = isWorst ? kWorstPointColour : kOutlineColour;
        const double radius = kPointMarkRadius + (isChosen ? 2 : 0);
        withHalo(painter, colour, isChosen ? 2.5 : 1.5,
                 [&] { painter.drawEllipse(at, radius, radius); });
        if (pairs.size() > kMostNumberedPoints && !isChosen && !isWorst)
            continue;
        // Away from the other points, unless that is out of sight.
        const bool onLeft = at.x() > view.width() - 30 || (at.x() < middle.x() - 1 && at.x() > 30);
        drawTag(painter, at + QPointF((onLeft ? -1 : 1) * (radius + 3), 0), QString::number(i + 1),
                onLeft ? Qt::AlignRight : Qt::AlignLeft, colour);
    }
    if (const QString prompt = m_tool.prompt(); isOnSource() && !prompt.isEmpty())
        drawTag(painter, {view.width() / 2.0, 6}, prompt, Qt::AlignTop);
}

} // namespace warplens::ui
