#include "ui/stages/stage_row.h"

#include "app/document/recipe_grid.h"
#include "app/document/stored_numbers.h"
#include "gpu/pipeline/text.h"
#include "ui/model/qt_text.h"
#include "ui/model/thumbnails.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace warplens::ui {
namespace {

enum ChipRole { kDetail = Qt::UserRole, kIsOn, kIsFaulty, kThumbnail };

constexpr int kChipMargin = 6;
constexpr int kSwitchSide = 14;
constexpr int kArrowWidth = 16;
constexpr int kChipPictureWidth = 34;
/// Only a grid's recipe is longer.
constexpr int kMostToolTipLength = 600;
/// What a long title keeps where the row is too short for all.
constexpr int kLeastTitleWidth = 190;

QRect switchIn(const QRect& chip) {
    return {chip.left() + kChipMargin, chip.center().y() - kSwitchSide / 2, kSwitchSide,
            kSwitchSide};
}

/// Draws a stage as a chip: its switch, its text, what it gives, and an arrow to the next.
class ChipPainter : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option,
                                 const QModelIndex& index) const override {
        const QFontMetrics& metrics = option.fontMetrics;
        const auto widthOf = [&](const QModelIndex& chip, int mostTitle) {
            return std::max(std::min(metrics.horizontalAdvance(chip.data().toString()), mostTitle),
                            metrics.horizontalAdvance(chip.data(kDetail).toString())) +
                   kSwitchSide + kChipPictureWidth + 4 * kChipMargin + kArrowWidth + 2;
        };
        // The room that is to spare goes to the long titles, from the left.
        int spare = option.widget->width() - 2;
        for (int row = 0; row < index.model()->rowCount(); ++row)
            spare -=
                widthOf(index.siblingAtRow(row), row < index.row() ? INT_MAX : kLeastTitleWidth);
        return {widthOf(index, kLeastTitleWidth + std::max(spare, 0)), 2 * metrics.height() + 6};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const QPalette& palette = option.palette;
        const QRect chip = option.rect.adjusted(0, 0, -kArrowWidth, 0);
        const bool isChosen = option.state.testFlag(QStyle::State_Selected);
        const bool isOn = index.data(kIsOn).toBool();
        const bool isFaulty = index.data(kIsFaulty).toBool();
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        QColor tint = palette.color(QPalette::Active, QPalette::Highlight);
        const QColor edge = isFaulty   ? colourOf(Tone::Bad)
                            : isChosen ? tint
                                       : palette.color(QPalette::Mid);
        tint.setAlpha(40);
        painter->setPen(QPen(edge, isChosen && option.widget->hasFocus() ? 2 : 1,
                             isOn ? Qt::SolidLine : Qt::DashLine));
        painter->setBrush(isChosen ? tint
                                   : palette.color(isOn ? QPalette::Base : QPalette::Window));
        painter->drawRoundedRect(QRectF(chip).adjusted(1, 1, -1, -1), 5, 5);

        QStyleOptionButton box;
        box.palette = palette;
        box.rect = switchIn(chip);
        box.state = QStyle::State_Enabled | (isOn ? QStyle::State_On : QStyle::State_Off);
        option.widget->style()->drawPrimitive(QStyle::PE_IndicatorCheckBox, &box, painter);

        const QRect frame(box.rect.right() + kChipMargin, chip.top() + 4, kChipPictureWidth,
                          chip.height() - 8);
        if (const auto thumbnail = index.data(kThumbnail).value<QImage>();
            isOn && !thumbnail.isNull()) {
            QRect place({}, thumbnail.size().scaled(frame.size(), Qt::KeepAspectRatio));
            place.moveCenter(frame.center());
            painter->setRenderHint(QPainter::SmoothPixmapTransform);
            painter->drawImage(place, thumbnail);
        }

        const QRect text =
            chip.adjusted(kSwitchSide + kChipPictureWidth + 3 * kChipMargin, 3, -kChipMargin, -3);
        painter->setPen(isOn ? palette.color(QPalette::Text) : colourOf(Tone::Quiet));
        painter->drawText(
            text, Qt::AlignTop,
            option.fontMetrics.elidedText(index.data().toString(), Qt::ElideRight, text.width()));
        painter->setPen(colourOf(isFaulty ? Tone::Bad : Tone::Quiet));
        painter->drawText(text, Qt::AlignBottom, index.data(kDetail).toString());
        painter->setPen(colourOf(Tone::Quiet));
        if (index.row() + 1 < index.model()->rowCount())
            painter->drawText(option.rect.adjusted(chip.width(), 0, 0, 0), Qt::AlignCenter, "→");
        painter->restore();
    }
};

/// Such as "1×3×640×640 float16 nchw".
QString formatText(const TensorFormat& format) {
    return toQt(formatShape(dimensionsOf(format.shape, format.layout))).replace('x', "×") + ' ' +
           toQt(nameOf(format.type)) + ' ' + toQt(nameOf(format.layout));
}

/// A matrix or a recipe is too long for a chip, and says little at a glance.
QString titleOf(const Stage& stage) {
    if (const auto* warp = stage.as<stage::Warp>())
        return warp->isPerspective() ? "warp, in perspective" : "warp";
    Pipeline named{{stage.kind}};
    editGridFiles(named, [](InputFile& file) { file.path = file.path.filename(); });
    const QString text = toQt(formatStage(named.front()));
    return text.contains('{') ? toQt(stage.name()) : text;
}

} // namespace

StageRow::StageRow(Model& model, std::optional<int> side)
    : m_workspace(model.workspace()), m_backends(model.backends()), m_side(side) {
    described(this,
              !side        ? "stages"
              : *side == 0 ? "stages.first"
                           : "stages.second",
              "Choose a stage to edit it and to see the picture after it. Space switches it off, "
              "Delete removes it, and a drag or Alt with an arrow moves it.");
    setFlow(LeftToRight);
    setResizeMode(Adjust);
    setItemDelegate(new ChipPainter(this));
    // A chip's width depends on the others' texts.
    connect(this, &QListWidget::itemChanged, this, [this] { scheduleDelayedItemsLayout(); });
    setFrameShape(NoFrame);
    setHorizontalScrollMode(ScrollPerPixel);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setAutoFillBackground(false);
    const auto fitHeight = [this] {
        setFixedHeight(2 * fontMetrics().height() + 6 +
                       (horizontalScrollBar()->maximum() > 0
                            ? horizontalScrollBar()->sizeHint().height()
                            : 0));
    };
    fitHeight();
    connect(horizontalScrollBar(), &QScrollBar::rangeChanged, this, fitHeight);
    connect(&m_workspace, &Workspace::documentChanged, this, &StageRow::refresh);
    m_pause.setSingleShot(true);
    m_pause.setInterval(Engine::kSweepDelay);
    connect(&m_pause, &QTimer::timeout, this, &StageRow::makeThumbnails);
}

QRect StageRow::switchOf(int place) const {
    return switchIn(visualItemRect(item(place)));
}

void StageRow::refresh() {
    const Document& document = m_workspace.document();
    const StageChoice own{m_side};
    if (!own.fileIn(document).image || own.endIn(document).side != m_side) {
        m_pictured.clear();
        return clear();
    }
    const Pipeline& stages = own.pipelineIn(document);
    // As far as they work.
    std::vector<TensorFormat> formats;
    std::optional<Error> problem;
    for (Pipeline working = stages; formats.empty();) {
        try {
            formats = warplens::lower(working, factsOf(*own.fileIn(document).image)).formats;
        } catch (const Error& error) {
            problem = error;
            working.resize(error.stage().value_or(0));
        }
    }
    // What only a job finds: a lack of memory, and a dump that is not whole frames.
    if (const auto& other = m_workspace.problem();
        !problem && other && other->stage() && m_workspace.choice().side == m_side &&
        (other->field() == "size" || other->field() == "format"))
        problem = other;

    while (count() > std::ssize(stages))
        delete takeItem(count() - 1);
    for (std::size_t place = 0; place < stages.size(); ++place) {
        QListWidgetItem* chip = static_cast<int>(place) < count() ? item(static_cast<int>(place))
                                                                  : new QListWidgetItem(this);
        const bool isFaulty = problem && problem->stage() == place;
        chip->setText(titleOf(stages[place]));
        chip->setData(kDetail, isFaulty                     ? "cannot work"
                               : !stages[place].isOn        ? "off"
                               : place + 1 < formats.size() ? formatText(formats[place + 1])
                                                            : "not reached");
        chip->setData(kIsOn, stages[place].isOn);
        chip->setData(kIsFaulty, isFaulty);
        // It changes with every step of a drag, and nothing need be drawn for that.
        const QSignalBlocker quiet(model());
        chip->setToolTip(
            literalToolTip(isFaulty ? sentence(problem->what())
                                    : toQt(formatStage(stages[place])).left(kMostToolTipLength)));
    }
    if (const SharedImage& input = own.fileIn(document).image;
        stages != m_pictured || input != m_picturedInput.lock()) {
        m_pictured = stages;
        m_picturedInput = input;
        m_painter.cancel();
        m_pause.start();
    }

    setCurrentRow(m_workspace.choice().side == m_side ? static_cast<int>(m_workspace.choice().place)
                                                      : -1,
                  QItemSelectionModel::ClearAndSelect);
}

void StageRow::makeThumbnails() {
    const SharedImage input = m_picturedInput.lock();
    if (!input)
        return;
    m_painter.start(
        [this, input, stages = m_pictured,
         side = qRound(kChipPictureWidth * devicePixelRatioF())](const Progress& progress) {
            QList<QImage> thumbnails(std::ssize(stages));
            for (auto last = stages.begin(); last != stages.end(); ++last) {
                progress(0);
                try {
                    thumbnails[last - stages.begin()] =
                        thumbnailOf(Job(input, {stages.begin(), last + 1}),
                                    m_backends.nearest(BackendKind::Cpu), side);
                } catch (const Error&) {
                    break; // the chip says that it cannot work
                }
            }
            return [this, thumbnails] {
                for (int place = 0; place < count(); ++place)
                    item(place)->setData(kThumbnail, thumbnails.value(place));
            };
        },
        [](const Error&) {});
}

void StageRow::contextMenuEvent(QContextMenuEvent* event) {
    const int place =
        event->reason() == QContextMenuEvent::Keyboard ? currentRow() : indexAt(event->pos()).row();
    if (place < 0)
        return;
    choose(place);
    QMenu* menu = popupMenu(this);
    menu->addAction(item(place)->data(kIsOn).toBool() ? "Switch off" : "Switch on", this,
                    [this] { switchStage(m_workspace); });
    menu->addAction("Move earlier", this, [this] { moveStage(m_workspace, -1); })
        ->setEnabled(place > 0);
    menu->addAction("Move later", this, [this] { moveStage(m_workspace, 1); })
        ->setEnabled(place + 1 < count());
    menu->addAction("Remove", this, [this] { removeStage(m_workspace); });
    menu->popup(event->globalPos());
}

void StageRow::choose(int place) {
    if (place >= 0 && place < count())
        m_workspace.choose({m_side, static_cast<std::size_t>(place)});
}

void StageRow::chooseEnd() {
    m_workspace.choose(StageChoice{m_side}.endIn(m_workspace.document()));
}

void StageRow::mousePressEvent(QMouseEvent* event) {
    const int place = indexAt(event->pos()).row();
    if (event->button() != Qt::LeftButton)
        return;
    if (count() == 0)
        chooseEnd();
    if (place < 0)
        return;
    if (switchOf(place).adjusted(-3, -3, 3, 3).contains(event->pos())) {
        m_workspace.edit("Switch a stage on or off", [&](Document& document) {
            Stage& stage = StageChoice{m_side}.pipelineIn(document)[place];
            stage.isOn = !stage.isOn;
        });
        return;
    }
    choose(place);
    m_dragging = true;
    m_workspace.beginGesture();
}

void StageRow::mouseMoveEvent(QMouseEvent* event) {
    const int place = indexAt({event->pos().x(), height() / 3}).row();
    if (!m_dragging || place < 0 || place == currentRow())
        return;
    // Only once the pointer would be on the dragged chip in its new place, or it would swing back.
    const QRect other = visualItemRect(item(place));
    const int width = visualItemRect(currentItem()).width();
    if (place > currentRow() ? event->pos().x() > other.right() - width
                             : event->pos().x() < other.left() + width)
        moveStage(m_workspace, place - currentRow());
}

void StageRow::mouseReleaseEvent(QMouseEvent*) {
    if (std::exchange(m_dragging, false))
        m_workspace.endGesture();
}

bool StageRow::event(QEvent* event) {
    // Letters stay the window's keys, and do not search the list.
    return event->type() != QEvent::ShortcutOverride && QListWidget::event(event);
}

void StageRow::keyPressEvent(QKeyEvent* event) {
    const int by = event->key() == Qt::Key_Right ? 1 : event->key() == Qt::Key_Left ? -1 : 0;
    const bool edits = by != 0 || event->key() == Qt::Key_Space || event->key() == Qt::Key_Delete;
    // Edits go to the chosen stage, which may lie in another row.
    if (edits && m_workspace.choice().side != m_side)
        chooseEnd();
    else if (event->key() == Qt::Key_Home || event->key() == Qt::Key_End)
        choose(event->key() == Qt::Key_End ? count() - 1 : 0);
    else if (by != 0 && event->modifiers().testFlag(Qt::AltModifier))
        moveStage(m_workspace, by);
    else if (by != 0)
        choose(currentRow() + by);
    else if (event->key() == Qt::Key_Space && currentRow() >= 0)
        switchStage(m_workspace);
    else if (event->key() == Qt::Key_Delete && currentRow() >= 0)
        removeStage(m_workspace);
    else
        event->ignore();
}

void addStages(Workspace& workspace, const std::function<Pipeline(const TensorFormat&)>& make) {
    workspace.edit("Add a stage", [&](Document& document) {
        StageChoice choice = workspace.choice();
        Pipeline& pipeline = choice.pipelineIn(document);
        choice.place = std::min(choice.place + 1, pipeline.size());
        TensorFormat input = factsOf(*choice.fileIn(document).image).format;
        try {
            input = choice.inputIn(document);
        } catch (const Error&) {
            // The stages before it cannot work yet, so it starts from what would suit the source.
        }
        const Pipeline added = make(input);
        if (added.front().as<stage::Yuv>())
            choice.place = 0;
        pipeline.insert(pipeline.begin() + static_cast<std::ptrdiff_t>(choice.place), added.begin(),
                        added.end());
        workspace.chooseAfterEdit({choice.side, choice.place + added.size() - 1});
    });
}

void removeStage(Workspace& workspace) {
    workspace.edit("Remove a stage", [&](Document& document) {
        const StageChoice choice = workspace.choice();
        Pipeline& pipeline = choice.pipelineIn(document);
        if (choice.stageIn(document))
            pipeline.erase(pipeline.begin() + static_cast<std::ptrdiff_t>(choice.place));
        workspace.chooseAfterEdit(
            {choice.side, std::min(choice.place, std::max<std::size_t>(pipeline.size(), 1) - 1)});
    });
}

void moveStage(Workspace& workspace, int by) {
    workspace.edit("Move a stage", [&](Document& document) {
        const StageChoice choice = workspace.choice();
        Pipeline& pipeline = choice.pipelineIn(document);
        const Index to = static_cast<Index>(choice.place) + by;
        if (to < 0 || to >= std::ssize(pipeline))
            return;
        const Stage moved = pipeline[choice.place];
        pipeline.erase(pipeline.begin() + static_cast<std::ptrdiff_t>(choice.place));
        pipeline.insert(pipeline.begin() + to, moved);
        workspace.chooseAfterEdit({choice.side, static_cast<std::size_t>(to)});
    });
}

void switchStage(Workspace& workspace) {
    workspace.edit("Switch a stage on or off", [&](Document& document) {
        if (Stage* stage = workspace.choice().stageIn(document))
            stage->isOn = !stage->isOn;
    });
}

} // namespace warplens::ui
