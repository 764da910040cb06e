#include "ui/boxes/boxes_panel.h"

#include "ui/boxes/box_table.h"
#include "ui/model/model.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/widgets.h"

#include <QCheckBox>
#include <QHeaderView>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QTableView>
#include <QVBoxLayout>

namespace warplens::ui {
namespace {

constexpr int kScoreSliderSteps = 100;
constexpr const char* kCocoResultsFilter = "COCO results (*.json)";

QString boxDetailsText(const boxes::SourceBox& chosen) {
    const auto tenths = [](double value) { return numberText(std::round(value * 10) / 10, 10); };
    const EdgeBox& box = chosen.box;
    return QString("%1 × %2 at %3, %4")
               .arg(tenths(box.width()), tenths(box.height()), tenths(box.x0), tenths(box.y0)) +
           (chosen.entries.size() > 1 ? QString(", from %1 boxes").arg(chosen.entries.size()) : "");
}

} // namespace

BoxesPanel::BoxesPanel(BoxesModel& boxes)
    : m_boxes(boxes), m_name(new ElidedLabel("boxes.name")),
      m_close(button("Close", "boxes.close", "Go on without the detections",
                     [&boxes] { boxes.close(); })),
      m_invitation(toned("Open a detector's results to see its boxes on the source.\n\nThey are "
                         "COCO results, in the output's pixels. Each image_id is the number of a "
                         "tile, from 0, or 0 if the pipeline does not slice.",
                         "boxes.invitation", Tone::Quiet)),
      m_body(new QWidget),
      m_merges(described(new QCheckBox("Merge as SAHI does"), "boxes.merge",
                         "Join boxes of one class if half of the smaller lies in the other. It "
                         "needs a pipeline that slices.")),
      m_onlySeams(described(new QCheckBox("List only those at seams"), "boxes.seams",
                            "List only the objects that were found in more than one tile")),
      m_summary(paragraph("boxes.summary")), m_warning(toned({}, "boxes.warning", Tone::Warning)),
      m_rows(new BoxTable(this)), m_details(new ElidedLabel("boxes.details")),
      m_export(button("Export…", "boxes.export",
                      "Write the boxes on the source as COCO results, as they are drawn",
                      [this] { askToExport(); })) {
    setObjectName("boxes");
    setBold(m_name);
    setTone(m_details, Tone::Quiet);
    for (ElidedLabel* label : {m_name, m_details})
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_invitation->setAlignment(Qt::AlignTop);
    QPushButton* opening =
        button("Open…", "boxes.open", "Open a detector's COCO results", [this] { askToOpen(); });
    QWidget* fileRow = rowOf({m_name, opening, m_close});
    static_cast<QBoxLayout*>(fileRow->layout())->setStretch(0, 1);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 6, 8, 6);
    layout->addWidget(fileRow);
    layout->addWidget(m_invitation, 1);
    layout->addWidget(m_body, 1);
    auto* body = new QVBoxLayout(m_body);
    body->setContentsMargins(0, 0, 0, 0);
    body->addWidget(makeScoreRow());
    body->addWidget(m_merges);
    body->addWidget(m_summary);
    body->addWidget(m_warning);
    body->addWidget(makeTable(), 1);
    body->addWidget(m_details);
    body->addWidget(rowOf({m_onlySeams, nullptr, m_export}));

    connect(m_merges, &QCheckBox::clicked, &boxes, &BoxesModel::setMerges);
    connect(m_onlySeams, &QCheckBox::toggled, this, &BoxesPanel::showBoxes);
    connect(&boxes.model().workspace(), &Workspace::documentChanged, this,
            &BoxesPanel::showSettings);
    connect(&boxes, &BoxesModel::boxesChanged, this, &BoxesPanel::showBoxes);
    connect(&boxes, &BoxesModel::choiceChanged, this, &BoxesPanel::showChoice);
    showSettings();
    showBoxes();
}

QWidget* BoxesPanel::makeScoreRow() {
    const QString help = "Leave out the boxes that score less than this, before any are merged";
    m_slider = described(new WheelSafe<QSlider>, "boxes.score slider", help);
    m_slider->setOrientation(Qt::Horizontal);
    m_slider->setRange(0, kScoreSliderSteps);
    Workspace& workspace = m_boxes.model().workspace();
    connect(m_slider, &QSlider::sliderPressed, &workspace, &Workspace::beginGesture);
    connect(m_slider, &QSlider::sliderReleased, &workspace, &Workspace::endGesture);
    connect(m_slider, &QSlider::valueChanged, this, [this](int step) {
        m_boxes.setMinScore(static_cast<double>(step) / kScoreSliderSteps);
    });
    const auto commit = [this](const QString& text) {
        try {
            const double score = parseNumber(text.toStdString(), "least score");
            if (!(score >= 0 && std::isfinite(score)))
                refuse("least score", "it must be a number from 0 up");
            m_boxes.setMinScore(score);
            showWarning({});
        } catch (const Error& error) {
            showWarning(sentence(error.what()));
        }
        showSettings();
    };
    m_score = described(new TextField(commit), "boxes.score", help);
    m_score->setFixedWidth(fontMetrics().horizontalAdvance("0.0000") + 14);
    QLabel* title = plainLabel("Least score");
    title->setBuddy(m_score);
    return rowOf({title, m_slider, m_score});
}

QWidget* BoxesPanel::makeTable() {
    m_table = described(new QTableView, "boxes.table", "Choose a box to see it on the source");
    m_table->setModel(m_rows);
    m_table->setSelectionBehavior(QAbstractItemView::SelectRows);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->setTabKeyNavigation(false);
    m_table->setShowGrid(false);
    m_table->setWordWrap(false);
    m_table->setIconSize({10, 10});
    m_table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_table->verticalHeader()->hide();
    m_table->verticalHeader()->setMinimumSectionSize(1);
    m_table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    QHeaderView* header = m_table->horizontalHeader();
    header->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    header->setHighlightSections(false);
    header->setSectionResizeMode(BoxTable::kClass, QHeaderView::Stretch);
    header->resizeSection(BoxTable::kScore, fontMetrics().horizontalAdvance("Score") + 26);
    header->resizeSection(BoxTable::kTiles, fontMetrics().horizontalAdvance("10, 11, 14, 15") + 28);
    header->setSortIndicator(BoxTable::kScore, Qt::DescendingOrder);
    m_table->setSortingEnabled(true);
    // The header takes no keys.
    m_table->setContextMenuPolicy(Qt::ActionsContextMenu);
    for (int column = 0; column < m_rows->columnCount({}); ++column) {
        m_table->addAction(
            "Sort by " +
                m_rows->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString().toLower(),
            this, [this, header, column] {
                const bool reverses = header->sortIndicatorSection() == column &&
                                      header->sortIndicatorOrder() == Qt::AscendingOrder;
                m_table->sortByColumn(column, reverses ? Qt::DescendingOrder : Qt::AscendingOrder);
            });
    }

    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& chosen) {
                if (m_isShowingChoice || chosen.isEmpty())
                    return;
                m_boxes.choose(m_rows->boxAt(chosen.front().top()).entries.front());
                m_boxes.showChosen();
            });
    connect(m_table, &QTableView::activated, &m_boxes, &BoxesModel::showChosen);
    connect(m_rows, &BoxTable::modelReset, this, &BoxesPanel::showChoice);
    return m_table;
}

void BoxesPanel::askToOpen() {
    const Document& document = m_boxes.model().document();
    const Path near = m_boxes.isOpen() ? document.detections.file : document.source.path;
    if (const auto path = askFileToOpen(this, "Open detections",
                                        QString(kCocoResultsFilter) + ";;All files (*)", near))
        m_boxes.open(*path);
}

void BoxesPanel::askToExport() {
    const Path file = m_boxes.model().document().detections.file;
    if (const auto path =
            askFileToSave(this, "Export the boxes", {kCocoResultsFilter},
                          file.parent_path() / (file.stem().string() + "-source.json")))
        m_boxes.exportTo(*path);
}

void BoxesPanel::showSettings() {
    const DetectionSettings& settings = m_boxes.model().document().detections;
    const bool isOpen = !settings.file.empty();
    m_name->setFullText(isOpen ? pathText(settings.file.filename()) : "No detections");
    m_close->setEnabled(isOpen);
    m_invitation->setHidden(isOpen);
    m_body->setHidden(!isOpen);
    const QSignalBlocker blocked(m_slider);
    m_slider->setValue(qRound(std::clamp(settings.minScore, 0.0, 1.0) * kScoreSliderSteps));
    m_score->showValue(numberText(settings.minScore));
    m_merges->setChecked(settings.merges);
}

void BoxesPanel::showBoxes() {
    const auto& mapped = m_boxes.mapped();
    const bool hasSeams = !mapped || mapped->hasTiles;
    m_merges->setVisible(hasSeams);
    m_onlySeams->setVisible(hasSeams);
    m_table->setColumnHidden(BoxTable::kTiles, !hasSeams);
    m_export->setEnabled(mapped != nullptr);
    m_summary->setText(mapped ? toQt(mapped->summary) : "Reading…");
    m_summary->setVisible(m_boxes.problem().isEmpty());
    showWarning({});
    m_rows->setBoxes(mapped, hasSeams && m_onlySeams->isChecked());
}

void BoxesPanel::showWarning(const QString& text) {
    QStringList lines{text, m_boxes.problem()};
    if (const auto& mapped = m_boxes.mapped()) {
        for (const std::string& doubt : mapped->unmapped.doubts)
            lines << toQt(doubt);
    }
    lines.removeAll(QString());
    m_warning->setText(lines.join('\n'));
    m_warning->setHidden(lines.isEmpty());
}

void BoxesPanel::showChoice() {
    const QScopedValueRollback showing(m_isShowingChoice, true);
    const boxes::SourceBox* chosen = m_boxes.chosen();
    m_details->setFullText(chosen                     ? boxDetailsText(*chosen)
                           : m_rows->rowCount({}) > 0 ? "Choose a row to see its box."
                                                      : "");
    if (const QModelIndex index = m_rows->indexOf(chosen); !index.isValid())
        m_table->clearSelection();
    else if (!m_table->selectionModel()->isRowSelected(index.row()))
        m_table->setCurrentIndex(index);
}

} // namespace warplens::ui
