#include "ui/explain/explain_panel.h"

#include "app/io/write.h"
#include "ui/explain/finding_list.h"
#include "ui/model/diagnosis.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/widgets.h"
#include "ui/widgets/work_bar.h"

#include <QCheckBox>
#include <QPushButton>
#include <QVBoxLayout>

namespace warplens::ui {
namespace {

constexpr const char* kExplainInvitation =
    "Drop what your code made of the source here. Warplens finds the geometry, the filter, the "
    "padding and the normalisation, and checks them on every pixel.";

} // namespace

ExplainPanel::ExplainPanel(Model& model, Opener& opener, QAction* chooseOutput)
    : m_model(model),
      m_usesStages(described(
          new QCheckBox("The stages are what I meant"), "explain.meant",
          "Without this, Warplens guesses the stages from your output. Undo brings yours back.")),
      m_choose(actionButton(chooseOutput, "Choose my output…", "explain.choose")),
      m_swap(button(
          "Swap the files", "explain.swap",
          "Take your output as the source, and the source as your output",
          [&model, &opener] { opener.swapWithSource(model.diagnosis().subject().value_or(1)); })),
      m_again(button("Search again", "explain.start", "Start the search anew",
                     [&model] { model.diagnosis().startAgain(); })),
      m_load(button({}, "explain.load", "Make the other side do what your code does",
                    [&model] { model.diagnosis().loadFit(); })),
      m_probe(
          button("Save a probe image…", "explain.probe",
                 "Write an image of the source's size with detail everywhere, to run your code on",
                 [this] { saveProbe(); })),
      m_findings(new FindingList) {
    connect(m_usesStages, &QCheckBox::clicked, this, [&model](bool areMeant) {
        model.workspace().edit("Say what was meant",
                               [=](Document& document) { document.stagesAreGuessed = !areMeant; });
    });
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 2, 4, 6);
    layout->addWidget(m_findings, 1);
    layout->addWidget(new WorkBar(model.diagnosis().worker(), "explain"));
    layout->addWidget(m_usesStages);
    layout->addWidget(rowOf({m_choose, m_again, m_load, m_probe, m_swap, nullptr}));
    connect(&model.diagnosis(), &Diagnosis::changed, this, &ExplainPanel::refresh);
    refresh();
}

void ExplainPanel::saveProbe() {
    const InputFile& source = m_model.document().source;
    const Shape shape = source.image->pixels.shape();
    const auto path =
        askFileToSave(this, "Save a probe image", {"PNG (*.png)", "NumPy array (*.npy)"},
                      folderNear(source.path) / "probe.png");
    if (!path)
        return;
    m_writer.start(
        [shape, path = *path](const Progress&) -> Worker::Action {
            writeImage(path, explain::makeProbeImage(shape.size(), shape.channels),
                       Overwrite::Allow);
            return {};
        },
        [this](const Error& error) { emit failed(toQt(error.what())); });
}

void ExplainPanel::refresh() {
    const Diagnosis& diagnosis = m_model.diagnosis();
    const auto& answer = diagnosis.answer();
    const std::optional<int> subject = diagnosis.subject();
    const bool isOfFile = subject && m_model.document().sides[*subject].isFile();
    const QString note = answer ? ""
                         : m_model.document().codeSide()
                             ? "A side that is code is explained in the Audit panel."
                         : !subject                      ? kExplainInvitation
                         : diagnosis.failure().isEmpty() ? "Looking…"
                                                         : diagnosis.failure() + '.';
    if (m_listed != answer || m_note != note)
        answer ? m_findings->showAnswer(*answer) : m_findings->showText(note);
    m_listed = answer;
    m_note = note;

    const bool wantsProbe = answer && answer->verdict == explain::Conclusion::Uninformative;
    m_usesStages->setVisible(isOfFile);
    m_usesStages->setChecked(!diagnosis.isGuessing());
    m_choose->setVisible(!isOfFile);
    m_swap->setVisible(isOfFile);
    m_again->setVisible(!diagnosis.failure().isEmpty());
    m_probe->setVisible(wantsProbe);
    m_load->setVisible(answer && answer->answer && !wantsProbe);
    if (!answer)
        return;
    m_load->setEnabled(answer->whyNotLoadable.empty());
    m_load->setText(answer->hasFit() ? "Load the fit" : "Load the nearest fit");
    m_load->setToolTip(answer->whyNotLoadable.empty()
                           ? "Make the other side do what your code does. Your own stages are kept."
                           : "It cannot be loaded: " + toQt(answer->whyNotLoadable));
}

} // namespace warplens::ui
