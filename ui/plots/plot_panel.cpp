#include "ui/plots/plot_panel.h"

#include "ui/model/model.h"
#include "ui/model/qt_text.h"
#include "ui/plots/part_bars.h"
#include "ui/plots/plot_contents.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>

namespace warplens::ui {
namespace {

constexpr Index kLargestTimedSide = 4096;

bool holdsWholeNumbers(const Comparison& comparison) {
    const auto isWhole = [&](int side) {
        const FileSide* file = comparison.file(side);
        return traitsOf(file ? file->type() : comparison.job(side).program().output().type)
            .isInteger();
    };
    return isWhole(0) && isWhole(1);
}

} // namespace

PlotPanel::PlotPanel(Model& model)
    : m_model(model), m_histogram(new Plot("histogram")), m_profile(new Plot("profile")),
      m_timing(new Plot("timing")), m_timingNote(paragraph("timing.note")) {
    setObjectName("plots");
    setDocumentMode(true);
    auto* direction =
        described(new QComboBox, "profile.direction", "The line through the probed pixel");
    direction->addItems({"Row", "Column"});
    connect(direction, &QComboBox::currentIndexChanged, this, [&model](int index) {
        model.changeView([=](ViewOptions& view) { view.profileColumn = index == 1; });
    });
    QPushButton* again =
        button("Measure again", "timing.measure",
               "Time the present operation, mode and padding on noise of the source's type",
               [this] { measure(); });
    m_timingNote->setFixedWidth(fontMetrics().averageCharWidth() * 30);

    addPage("Error histogram", "How many pixels differ by how much", m_histogram, {});
    addPage("Line profile", "Both sides along a line through the probed pixel", m_profile,
            {direction});
    addPage("Timing", "Upload, kernel and download beside the CPU, across image sizes", m_timing,
            {again, m_timingNote});

    m_parts = rowOf(
        {new PartBars(model, PartBars::Part::Channel), new PartBars(model, PartBars::Part::Item)});
    setTabToolTip(addTab(m_parts, "Channels and items"),
                  "Which channel and which batch item differ");

    connect(this, &QTabWidget::currentChanged, this, [this] {
        if (currentWidget()->isAncestorOf(m_timing) && m_timing->content().series.isEmpty() &&
            !m_surveyor.busy())
            measure();
    });
    connect(&model, &Model::resultsChanged, this, [this, seen = Results()]() mutable {
        const Results& results = m_model.results();
        if (std::exchange(seen.diff, results.diff) != results.diff)
            m_histogram->setContent(
                results.diff ? histogramOf(results.diff->verdict.statistics, results.diff->sampled,
                                           holdsWholeNumbers(*m_model.workspace().shown()))
                             : PlotContent());
        if (std::exchange(seen.profile, results.profile) != results.profile)
            m_profile->setContent(results.profile
                                      ? profileOf(*results.profile, m_model.view().probed())
                                      : PlotContent());
    });
}

void PlotPanel::flush() {
    for (Plot* plot : {m_histogram, m_profile, m_timing})
        plot->flush();
}

void PlotPanel::addPage(const QString& title, const QString& toolTip, Plot* plot,
                        std::initializer_list<QWidget*> beside) {
    auto* page = new QWidget;
    auto* layout = new QHBoxLayout(page);
    layout->setContentsMargins(0, 2, 0, 0);
    layout->addWidget(plot, 1);
    if (beside.size() > 0) {
        auto* column = new QVBoxLayout;
        layout->addLayout(column);
        for (QWidget* widget : beside)
            column->addWidget(widget);
        column->addStretch();
    }
    setTabToolTip(addTab(page, title), toolTip);
}

void PlotPanel::measure() {
    if (!m_model.job())
        return;
    m_timingNote->setText("Measuring…");
    m_surveyor.start(
        [this, shown = m_model.workspace().shown(),
         &backends = m_model.backends()](const Progress& progress) {
            const TimingSurvey survey = backends.withFallback([&] {
                return surveyTimings(shown->document(), backends, kLargestTimedSide, progress);
            });
            return [this, survey] { showSurvey(survey); };
        },
        [this](const Error& error) { m_timingNote->setText(sentence(error.what())); });
}

void PlotPanel::showSurvey(const TimingSurvey& survey) {
    m_timing->setContent(timingsOf(survey));
    const auto side = survey.breakEvenSide();
    const QString outcome =
        survey.points.empty() || !survey.points.front().gpu ? "There is no GPU to compare."
        : side ? QString("With transfers, the GPU pays from %1 × %1.").arg(*side)
               : "With transfers, the GPU does not pay at these sizes.";
    m_timingNote->setText(outcome + ' ' + sentence(survey.subject) + '.');
}

} // namespace warplens::ui
