#include "ui/explain/explain_panel.h"

#include "app/document/recipe_grid.h"
#include "app/io/read.h"
#include "app/io/write.h"
#include "ui/explain/finding_list.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/file_list.h"
#include "ui/widgets/widgets.h"
#include "ui/widgets/work_bar.h"

#include <QDropEvent>
#include <QFormLayout>
#include <QMimeData>
#include <QPushButton>

namespace warplens::ui {
namespace {

enum Meant { kUnknown, kMatrix, kGrid, kStages };

constexpr const char* kInvitation =
    "Drop the source and what your code made of it here, and press Explain. Warplens finds the "
    "matrix, the mode, the padding and the normalisation, and checks them on every pixel.";

/// Those of the side that is no file.
Pipeline meantStages(const Document& document) {
    Pipeline stages = document.computedBy(document.sides[0].isFile() ? 1 : 0);
    std::erase_if(stages, [](const Stage& one) { return !one.isOn; });
    return stages;
}

/// A warp by the identity only stands in where nothing was said.
bool saysNothing(const Pipeline& stages) {
    const auto* warp = stages.size() == 1 ? stages.front().as<stage::Warp>() : nullptr;
    return stages.empty() || (warp && warp->matrix == Affine{} && !warp->isPerspective());
}

} // namespace

ExplainPanel::ExplainPanel(Model& model, Opener& opener, FileList& files)
    : m_model(model), m_opener(opener), m_files(files),
      m_sourceName(new ElidedLabel("explain.source")),
      m_outputName(new ElidedLabel("explain.output")),
      m_meant(described(new WheelSafe<QComboBox>, "explain.meant",
                        "With what you meant, Warplens can name the mistake and correct it")),
      m_swap(button("Swap", "explain.swap",
                    "Take the output as the source, and the source as the output",
                    [this] { swapFiles(); })),
      m_start(button("Explain", "explain.start", "Find how the output was made from the source",
                     [this] { start(); })),
      m_load(button("Load the fit", "explain.load", {},
                    [this] {
                        const bool wasGrid = m_meant->currentIndex() == kGrid;
                        m_model.workspace().edit("Load the fit", [this](Document& document) {
                            if (m_answer && m_answer->answer)
                                explain::loadAnswer(document, *m_answer->answer, m_output);
                            m_model.workspace().chooseAfterEdit(StageChoice{}.endIn(document));
                        });
                        m_meant->setCurrentIndex(wasGrid ? kGrid : kUnknown);
                    })),
      m_probe(
          button("Save a probe image…", "explain.probe",
                 "Write an image of the source's size with detail everywhere, to run your code on",
                 [this] { saveProbe(); })),
      m_findings(new FindingList) {
    setAcceptDrops(true);
    m_meant->addItems(
        {"I don't know", "the matrix in Parameters", "the grid in Parameters", "all the stages"});
    QPushButton* choose =
        button("Choose…", "explain.choose",
               "Choose the image, array or raw dump that your code made", [this] {
                   if (const auto file = askFileToOpen(this, "Your output", imageFilter(),
                                                       m_model.document().source.path))
                       chooseOutput(*file);
               });
    for (ElidedLabel* name : {m_sourceName, m_outputName})
        name->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    auto* form = new QFormLayout;
    form->addRow("Source", rowOf({m_sourceName, m_swap}));
    form->addRow("Your output", rowOf({m_outputName, choose}));
    form->addRow("You meant", m_meant);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 6, 8, 6);
    layout->addLayout(form);
    layout->addWidget(rowOf({m_start, m_load, m_probe}));
    layout->addWidget(new WorkBar(m_worker, "explain"));
    layout->addWidget(m_findings, 1);

    connect(&model.workspace(), &Workspace::documentChanged, this, [this] {
        if (m_explainedSource && m_explainedSource != m_model.document().source.image)
            forgetAnswer();
        followComparison();
        refresh();
    });
    connect(&m_worker, &Worker::busyChanged, this, &ExplainPanel::refresh);
    forgetAnswer();
}

InputFile ExplainPanel::outputFile() const {
    const Document& document = m_model.document();
    if (!m_output.path.empty() && m_output.path != document.source.path)
        return m_output;
    for (const Side& side : document.sides) {
        if (side.isFile())
            return side.file;
    }
    const std::vector<Path>& listed = m_files.files();
    return listed.size() == 2 ? InputFile{listed[listed[0] == document.source.path ? 1 : 0]}
                              : InputFile{};
}

void ExplainPanel::chooseOutput(const Path& path) {
    m_output = {path};
    forgetAnswer();
}

void ExplainPanel::followComparison() {
    const Document& document = m_model.document();
    const Path& compared = document.sides[document.sides[0].isFile() ? 0 : 1].file.path;
    if (std::exchange(m_compared, compared) == compared || compared.empty())
        return;
    if (compared != m_output.path)
        forgetOutput();
    const bool fits = !m_model.workspace().problem();
    m_meant->setCurrentIndex(fits && !saysNothing(meantStages(document)) ? kStages : kUnknown);
}

void ExplainPanel::swapFiles() {
    const Path output = outputFile().path;
    const InputFile source = m_model.document().source;
    m_output = {source.path, source.reading};
    m_opener.open({output, source.path});
}

void ExplainPanel::explainIfReady() {
    if (m_start->isEnabled() && !m_answer)
        start();
}

void ExplainPanel::start() {
    commitTyping(*window());
    // Read anew, as the user may have run their code again.
    const InputFile output = outputFile();
    m_opener.load(output.path, output.reading, [this](const InputFile& loaded) { run(loaded); });
}

void ExplainPanel::run(const InputFile& output) {
    forgetAnswer();
    const Document& document = m_model.document();
    m_output = output;
    m_explainedSource = document.source.image;
    explain::Question question{document.source.image, output.image};
    const auto* warp = firstOn<stage::Warp>(document.pipeline);
    const auto* sample = firstOn<stage::Sample>(document.pipeline);
    if (m_meant->currentIndex() == kStages)
        question.meant = meantStages(document);
    else if (m_meant->currentIndex() == kMatrix && warp)
        question.matrix = *warp;
    else if (m_meant->currentIndex() == kGrid && sample)
        question.grid = recipeOf(*sample);
    else if (m_meant->currentIndex() != kUnknown)
        return m_findings->showText(
            QString("The stages have no %1. Add one, or say that you do not know what you meant.")
                .arg(m_meant->currentIndex() == kGrid ? "grid" : "warp"));
    m_findings->showText("Looking…");
    m_worker.start(
        [this, question, &backends = m_model.backends()](const Progress& progress) {
            const auto answer = std::make_shared<const explain::Explanation>(
                explain::explainOutput(question, backends.nearest(BackendKind::Cpu), progress));
            return [this, answer, source = question.source] {
                if (source != m_explainedSource)
                    return;
                m_answer = answer;
                m_findings->showAnswer(*answer);
                refresh();
            };
        },
        [this](const Error& error) {
            m_findings->showText(
                error.kind() == ErrorKind::Cancelled ? kInvitation : sentence(error.what()) + '.');
        });
}

void ExplainPanel::saveProbe() {
    const InputFile& source = m_model.document().source;
    const Shape shape = source.image->pixels.shape();
    const auto path =
        askFileToSave(this, "Save a probe image", {"PNG (*.png)", "NumPy array (*.npy)"},
                      folderNear(source.path) / "probe.png");
    if (!path)
        return;
    m_worker.start(
        [shape, path = *path](const Progress&) -> Worker::Action {
            writeImage(path, explain::makeProbeImage(shape.size(), shape.channels),
                       Overwrite::Allow);
            return {};
        },
        [this](const Error& error) { emit failed(toQt(error.what())); });
}

void ExplainPanel::forgetAnswer() {
    m_worker.cancel();
    m_answer.reset();
    m_explainedSource.reset();
    m_findings->showText(kInvitation);
    refresh();
}

void ExplainPanel::refresh() {
    const Path output = outputFile().path;
    const bool ready = m_model.workspace().hasSource() && !output.empty();
    m_sourceName->setFullText(pathText(m_model.document().source.path.filename()));
    m_outputName->setFullText(output.empty() ? "none yet" : pathText(output.filename()));
    m_start->setEnabled(ready && !m_worker.busy());
    m_swap->setEnabled(ready);
    const bool wantsProbe = m_answer && m_answer->verdict == explain::Conclusion::Uninformative;
    m_probe->setVisible(wantsProbe);
    m_load->setVisible(!wantsProbe);
    m_load->setEnabled(m_answer && m_answer->answer && m_answer->whyNotLoadable.empty());
    m_load->setText(m_answer && m_answer->verdict == explain::Conclusion::Unexplained
                        ? "Load the nearest fit"
                        : "Load the fit");
    m_load->setToolTip(m_answer && !m_answer->whyNotLoadable.empty()
                           ? "It cannot be loaded: " + toQt(m_answer->whyNotLoadable)
                           : "Make it the stages, and compare it with your output");
}

void ExplainPanel::dragEnterEvent(QDragEnterEvent* event) {
    if (!localFilesIn(*event->mimeData()).empty())
        event->acceptProposedAction();
}

void ExplainPanel::dropEvent(QDropEvent* event) {
    std::vector<Path> files = localFilesIn(*event->mimeData());
    if (files.size() > 1) {
        // Of a picture and a dump, the picture is the source.
        const auto isPicture = [](const Path& file) {
            return hasImageExtension(file) && file.extension() != ".npy" &&
                   file.extension() != ".npz";
        };
        std::stable_partition(files.begin(), files.end(), isPicture);
        m_opener.open(files);
    }
    chooseOutput(files.back());
    event->acceptProposedAction();
}

} // namespace warplens::ui
