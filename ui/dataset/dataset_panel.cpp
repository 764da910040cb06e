#include "ui/dataset/dataset_panel.h"

#include "gpu/core/number_text.h"
#include "ui/dataset/label_lists.h"
#include "ui/dataset/planner_chart.h"
#include "ui/model/label_model.h"
#include "ui/model/qt_text.h"
#include "ui/services/opener.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QAction>
#include <QCheckBox>
#include <QHBoxLayout>
#include <QPushButton>

namespace warplens::ui {

DatasetPanel::DatasetPanel(Model& model, Opener& opener, FileList& files, QAction* exportSet)
    : m_model(model), m_name(new ElidedLabel("dataset.name")),
      m_summary(paragraph("dataset.summary")), m_warning(paragraph("dataset.warning")),
      m_chart(new PlannerChart(model)) {
    setBold(m_name);
    setTone(m_warning, Tone::Warning);
    auto* alone = described(new QCheckBox("Show only the source"), "dataset.alone",
                            "Give the labelled image the room of the tiles and the difference");
    alone->setChecked(model.view().labelsFillView);
    connect(alone, &QCheckBox::toggled, this, [&model](bool on) {
        model.changeView([=](ViewOptions& view) { view.labelsFillView = on; });
    });
    connect(&model, &Model::viewChanged, alone,
            [&model, alone] { alone->setChecked(model.view().labelsFillView); });
    QPushButton* exporting = button("Export…", "dataset.export", exportSet->toolTip(),
                                    [exportSet] { exportSet->trigger(); });
    connect(exportSet, &QAction::enabledChanged, exporting, &QWidget::setEnabled);
    exporting->setEnabled(exportSet->isEnabled());
    QPushButton* images =
        button("Images…", "dataset.images", "Say which folder holds the images", [this, &opener] {
            const Path labels = m_model.document().dataset.labels;
            if (const auto folder = askFolder(this, "The folder of the images", labels))
                opener.openLabels(labels, *folder);
        });
    QPushButton* closing = button("Close", "dataset.close", "Go on without the labels", [&model] {
        model.workspace().edit("Close the data set",
                               [](Document& document) { document.dataset = {}; });
    });

    auto* facts = new QWidget;
    facts->setFixedWidth(fontMetrics().averageCharWidth() * 40);
    auto* column = new QVBoxLayout(facts);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(4);
    column->addWidget(m_name);
    column->addWidget(m_summary);
    column->addWidget(m_warning);
    column->addStretch();
    column->addWidget(alone);
    column->addWidget(rowOf({exporting, images, closing}));
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(8, 6, 6, 4);
    layout->addWidget(facts);
    layout->addWidget(m_chart, 2);
    layout->addWidget(new LabelLists(model, files), 1);

    connect(&model.labels(), &LabelModel::planChanged, this, &DatasetPanel::refresh);
    connect(&model.workspace(), &Workspace::documentChanged, this, &DatasetPanel::refresh);
    connect(&model.labels(), &LabelModel::setChanged, this, [=, &model] {
        for (QWidget* control : {images, closing})
            control->setEnabled(!model.document().dataset.labels.empty());
    });
    refresh();
}

void DatasetPanel::flush() {
    m_chart->flush();
}

QString DatasetPanel::warning() const {
    const LabelModel& labels = m_model.labels();
    if (!labels.set())
        return {};
    const auto shown = labels.shownImage();
    if (!shown)
        return "The open image is not in this set.";
    const Size labelled = labels.set()->set.images[*shown].size;
    if (const Size found = m_model.workspace().sourceSize();
        labelled != Size{} && labelled != found)
        return QString("The labels say %1, and this image is %2.")
            .arg(sizeText(labelled), sizeText(found));
    const auto& issues = labels.set()->set.issues;
    if (std::any_of(issues.begin(), issues.end(),
                    [](const auto& issue) { return issue.isNotUnderstood; }))
        return "Some labels are not understood. Problems lists them.";
    const Index missing = labels.set()->missingImages;
    return missing == 0 ? QString() : toQt("Not found: " + countOf(missing, "image") + '.');
}

void DatasetPanel::refresh() {
    const LabelModel& labels = m_model.labels();
    const Path& path = m_model.document().dataset.labels;
    m_name->setFullText(path.empty() ? "No data set" : pathText(path.filename()));
    m_summary->setText(
        path.empty()    ? "Open COCO JSON, or a YOLO or DOTA folder, from the File menu."
        : labels.plan() ? toQt(dataset::describe(labels.plan()->counts, labels.set()->set))
                        : QString());
    m_warning->setText(warning());
    m_warning->setHidden(m_warning->text().isEmpty());
}

} // namespace warplens::ui
