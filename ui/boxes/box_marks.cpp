#include "ui/boxes/box_marks.h"

#include "ui/boxes/box_places.h"
#include "ui/boxes/box_table.h"
#include "ui/boxes/boxes_model.h"
#include "ui/canvas/drawing.h"
#include "ui/canvas/image_view.h"
#include "ui/model/model.h"
#include "ui/model/qt_text.h"

namespace warplens::ui {
namespace {

/// With more in sight, halos would hide the picture, and take long to draw.
constexpr qsizetype kMostDetailedBoxes = 1500;
/// With more in sight, only the chosen box and the one under the pointer have a tag.
constexpr std::size_t kMostTaggedBoxes = 40;

class BoxMarks : public Overlay {
public:
    enum class Space { Source, Output };

    BoxMarks(BoxesModel& boxes, Space space) : m_boxes(boxes), m_space(space) {}

    void paint(QPainter& painter, const ImageView& view) override {
        if (!refresh())
            return;
        if (!m_reachPane)
            return drawTag(painter, view.rect().bottomLeft() + QPointF(4, -4),
                           "Choose an earlier stage to see the boxes",
                           Qt::AlignLeft | Qt::AlignBottom);
        const std::vector<Seen> seen = inSight(m_marks, view);
        painter.setRenderHint(QPainter::Antialiasing, false);
        paintOutlines(painter, seen);
        paintChosen(painter, view, seen);
        paintTags(painter, view, seen);
        if (m_space == Space::Source)
            paintLegend(painter, view);
    }

    void chooseAt(std::optional<Pixel> pixel) {
        if (refresh()) {
            const boxes::SourceBox* box = smallestAt(pixel);
            m_boxes.choose(box ? std::optional(box->entries.front()) : std::nullopt);
        }
    }

private:
    struct Mark {
        EdgeBox place;
        const boxes::SourceBox* box;
    };
    struct Seen {
        QRectF rect;
        const boxes::SourceBox* box;
    };

    /// Places the boxes again if they or the pictures have changed. False if there are none.
    bool refresh() {
        const Model& model = m_boxes.model();
        const auto& mapped = m_boxes.mapped();
        if (!mapped || !model.job()) {
            m_mapped.reset();
            return false;
        }
        const auto& shown = model.workspace().shown();
        const auto& input = model.workspace().shownInput();
        if (mapped == m_mapped && shown == m_shown.lock() && input == m_input.lock() &&
            model.view().item == m_item)
            return true;
        m_mapped = mapped;
        m_shown = shown;
        m_input = input;
        m_item = model.view().item;
        const BoxPlaces places(model, mapped->program);
        m_reachPane = m_space == Space::Output || places.reachSourcePane();
        m_marks.clear();
        for (const boxes::SourceBox& box :
             m_space == Space::Source ? mapped->unmapped.boxes() : mapped->unmapped.found) {
            if (const auto place = m_space == Space::Source
                                       ? places.onSource(box)
                                       : places.onOutput(mapped->detections->all[box.entries[0]]))
                m_marks.push_back({*place, &box});
        }
        return true;
    }

    static std::vector<Seen> inSight(const std::vector<Mark>& marks, const ImageView& view) {
        const QPointF origin = view.toWidget(Point{-0.5, -0.5});
        const double scale = view.viewport().scale();
        // Zoomed far in, a whole box would be beyond what QPainter can draw.
        const EdgeBox sight{-4, -4, view.width() + 4.0, view.height() + 4.0};
        std::vector<Seen> seen;
        for (const auto& [place, box] : marks) {
            const EdgeBox inWidget{origin.x() + place.x0 * scale, origin.y() + place.y0 * scale,
                                   origin.x() + place.x1 * scale, origin.y() + place.y1 * scale};
            if (const EdgeBox cut = inWidget.clippedTo(sight); inWidget.meets(sight))
                seen.push_back({{cut.x0, cut.y0, cut.width(), cut.height()}, box});
        }
        return seen;
    }

    [[nodiscard]] const boxes::SourceBox* smallestAt(std::optional<Pixel> pixel) const {
        if (!pixel)
            return nullptr;
        const Point centre{static_cast<double>(pixel->x) + 0.5,
                           static_cast<double>(pixel->y) + 0.5};
        const boxes::SourceBox* smallest = nullptr;
        double least = HUGE_VAL;
        for (const auto& [place, box] : m_marks) {
            if (const double area = place.width() * place.height();
                area < least && place.meets({centre.x, centre.y, centre.x, centre.y})) {
                least = area;
                smallest = box;
            }
        }
        return smallest;
    }

    /// On the output, that is every box that was merged into the chosen one.
    [[nodiscard]] bool isChosen(const boxes::SourceBox& box) const {
        const boxes::SourceBox* chosen = m_boxes.chosen();
        return chosen && std::find(chosen->entries.begin(), chosen->entries.end(),
                                   box.entries.front()) != chosen->entries.end();
    }

    static void paintOutlines(QPainter& painter, const std::vector<Seen>& seen) {
        for (const bool atSeam : {false, true}) {
            QList<QRectF> rects;
            for (const auto& [rect, box] : seen) {
                if (box->isAtSeam == atSeam)
                    rects << rect;
            }
            QColor colour = atSeam ? kSeamBoxColour : kSingleBoxColour;
            if (std::ssize(seen) > kMostDetailedBoxes) {
                painter.setPen(QPen(colour, 0));
                painter.setBrush(Qt::NoBrush);
                painter.drawRects(rects);
                continue;
            }
            withHalo(painter, colour, 1, [&] { painter.drawRects(rects); });
            // A second line, so that colour is not all that tells the two kinds apart.
            for (const QRectF& rect : atSeam ? rects : QList<QRectF>())
                painter.drawRect(rect.adjusted(-3, -3, 3, 3));
        }
    }

    /// On the source, the boxes that were merged into it are dashed.
    void paintChosen(QPainter& painter, const ImageView& view,
                     const std::vector<Seen>& seen) const {
        const boxes::SourceBox* chosen = m_boxes.chosen();
        if (m_space == Space::Source && chosen && chosen->entries.size() > 1) {
            const BoxPlaces places(m_boxes.model(), m_mapped->program);
            const std::vector<boxes::SourceBox>& found = m_mapped->unmapped.found;
            std::vector<Mark> members;
            for (const std::size_t entry : chosen->entries) {
                const auto member = std::partition_point(
                    found.begin(), found.end(),
                    [=](const boxes::SourceBox& one) { return one.entries.front() < entry; });
                if (const auto place = places.onSource(*member))
                    members.push_back({*place, &*member});
            }
            painter.setPen(QPen(kChosenBoxColour, 1, Qt::DashLine));
            painter.setBrush(Qt::NoBrush);
            for (const Seen& member : inSight(members, view))
                painter.drawRect(member.rect);
        }
        for (const Seen& one : seen) {
            if (isChosen(*one.box))
                withHalo(painter, kChosenBoxColour, 2,
                         [&] { painter.drawRect(one.rect.adjusted(-2, -2, 2, 2)); });
        }
    }

    [[nodiscard]] QString tagOf(const boxes::SourceBox& box, bool withClass) const {
        QString text = scoreText(box.score);
        if (withClass)
            text.prepend(classText(*m_mapped->detections, box) + " · ");
        if (m_space == Space::Source && !box.tiles.empty())
            text += (box.tiles.size() == 1 ? " · tile " : " · tiles ") + tilesText(box);
        return text;
    }

    /// A tag is left out where it would cover another, or the chosen box.
    void paintTags(QPainter& painter, const ImageView& view, const std::vector<Seen>& seen) const {
        const ViewOptions& options = m_boxes.model().view();
        const boxes::SourceBox* hovered =
            smallestAt(m_space == Space::Source ? options.hoveredInSource : options.hovered);
        const QFontMetricsF metrics(painter.font());
        std::vector<QRectF> plates;
        const auto tag = [&](const Seen& one, bool isSingledOut) {
            const QString text = tagOf(*one.box, isSingledOut);
            QRectF plate(0, 0, metrics.horizontalAdvance(text) + 8, metrics.height() + 1);
            plate.moveBottomLeft(
                {std::max(std::min(one.rect.left(), view.width() - plate.width()), 0.0),
                 std::max(one.rect.top() - (isSingledOut ? 4 : 1), plate.height())});
            const bool dwarfsItsBox = !isSingledOut && plate.width() > 4 * one.rect.width();
            if (dwarfsItsBox || plates.size() > kMostTaggedBoxes ||
                std::any_of(plates.begin(), plates.end(),
                            [&](const QRectF& other) { return other.intersects(plate); }))
                return;
            plates.push_back(plate);
            drawTag(painter, plate.bottomLeft(), text, Qt::AlignLeft | Qt::AlignBottom,
                    isSingledOut        ? kChosenBoxColour
                    : one.box->isAtSeam ? kSeamBoxColour.lighter(130)
                                        : kSingleBoxColour);
        };
        for (const Seen& one : seen) {
            if (one.box == hovered || isChosen(*one.box))
                tag(one, true);
        }
        for (const Seen& one : seen) {
            if (isChosen(*one.box))
                plates.push_back(one.rect);
        }
        for (std::size_t i = 0; seen.size() <= kMostTaggedBoxes && i < seen.size(); ++i)
            tag(seen[i], false);
    }

    void paintLegend(QPainter& painter, const ImageView& view) const {
        if (!m_mapped->hasTiles)
            return;
        const Index atSeams = std::count_if(m_marks.begin(), m_marks.end(),
                                            [](const Mark& mark) { return mark.box->isAtSeam; });
        // Above the coverage map's legend, if that is shown.
        const int lift =
            m_boxes.model().view().showCoverage ? painter.fontMetrics().height() + 8 : 0;
        drawLegendTag(
            painter, view.rect().adjusted(0, 0, 0, -lift),
            {{kSingleBoxColour, toQt(formatCount(std::ssize(m_marks) - atSeams)) + " in one tile"},
             {kSeamBoxColour,
              toQt(formatCount(atSeams)) +
                  (m_mapped->unmapped.merged ? " merged at seams" : " duplicates")}});
    }

    BoxesModel& m_boxes;
    Space m_space;
    // What the marks were placed for. They point into the first.
    std::shared_ptr<const BoxesModel::Mapped> m_mapped;
    std::weak_ptr<const Comparison> m_shown;
    std::weak_ptr<const Job> m_input;
    Index m_item = 0;
    bool m_reachPane = true;
    std::vector<Mark> m_marks;
};

void attachBoxMarks(BoxesModel& boxes, ImageView& view, BoxMarks::Space space) {
    auto marks = std::make_unique<BoxMarks>(boxes, space);
    QObject::connect(&view, &ImageView::clicked, &boxes,
                     [marks = marks.get()](std::optional<Pixel> pixel) { marks->chooseAt(pixel); });
    view.addOverlay(std::move(marks));
    const auto repaint = qOverload<>(&QWidget::update);
    QObject::connect(&boxes, &BoxesModel::boxesChanged, &view, repaint);
    QObject::connect(&boxes, &BoxesModel::choiceChanged, &view, repaint);
    QObject::connect(&view, &ImageView::hovered, &boxes, [&boxes, &view] {
        if (boxes.mapped())
            view.update();
    });
}

} // namespace

void attachSourceBoxes(BoxesModel& boxes, ImageView& view) {
    attachBoxMarks(boxes, view, BoxMarks::Space::Source);
}

void attachOutputBoxes(BoxesModel& boxes, ImageView& view) {
    attachBoxMarks(boxes, view, BoxMarks::Space::Output);
}

} // namespace warplens::ui
