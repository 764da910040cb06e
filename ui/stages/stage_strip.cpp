#include "ui/stages/stage_strip.h"

#include "app/document/starter.h"
#include "app/document/stored_numbers.h"
#include "app/export/code.h"
#include "app/export/command_line.h"
#include "gpu/pipeline/presets.h"
#include "gpu/pipeline/text.h"
#include "ui/model/qt_text.h"
#include "ui/stages/stage_row.h"
#include "ui/stages/text_dialog.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/widgets.h"

#include <QCheckBox>
#include <QClipboard>
#include <QGridLayout>
#include <QGuiApplication>
#include <QMenu>
#include <QToolButton>

namespace warplens::ui {
namespace {

/// Says which sides run a row.
QString rowTitle(const Document& document, std::optional<int> side) {
    const auto nameOfSide = [](int number) {
        return QString(number == 0 ? "First side" : "Second side");
    };
    if (side)
        return document.sides[*side].isFile() ? "On the file" : nameOfSide(*side);
    const auto shares = [&](int number) {
        return !document.sides[number].pipeline && !document.sides[number].isFile() &&
               !document.sides[number].code;
    };
    if (!document.sides[0].pipeline && !document.sides[1].pipeline)
        return {};
    return shares(0) ? nameOfSide(0) : shares(1) ? nameOfSide(1) : "Not in use";
}

QToolButton* stripButton(const QString& text, const QString& name, const QString& toolTip) {
    auto* made = described(new QToolButton, name, toolTip);
    made->setText(text);
    made->setFocusPolicy(Qt::TabFocus);
    return made;
}

} // namespace

StageStrip::StageStrip(Model& model, Opener& opener) : m_model(model), m_opener(opener) {
    Workspace& workspace = model.workspace();
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(6, 2, 4, 4);
    layout->setVerticalSpacing(3);
    layout->addWidget(makeButtons(), 0, 0, 1, 2);
    layout->setColumnStretch(1, 1);
    for (const std::optional<int> side : {std::optional<int>(), {0}, {1}}) {
        QLabel* title = plainLabel();
        auto* row = new StageRow(workspace, side);
        layout->addWidget(title, side.value_or(-1) + 2, 0);
        layout->addWidget(row, side.value_or(-1) + 2, 1);
        const auto refresh = [=, &workspace] {
            const bool exists = !side || workspace.document().sides[*side].pipeline;
            title->setText(rowTitle(workspace.document(), side));
            title->setVisible(exists && !title->text().isEmpty());
            row->setVisible(exists);
        };
        connect(&workspace, &Workspace::documentChanged, this, refresh);
        refresh();
    }
}

QWidget* StageStrip::makeButtons() {
    Workspace& workspace = m_model.workspace();
    const auto withMenu = [](QToolButton* made, QMenu* menu) {
        menu->setToolTipsVisible(true);
        menu->setParent(made, menu->windowFlags());
        made->setMenu(menu);
        made->setPopupMode(QToolButton::InstantPopup);
        return made;
    };
    const auto acting = [this](QToolButton* made, const std::function<void()>& act) {
        connect(made, &QToolButton::clicked, this, [this, act] {
            commitTyping(*window());
            act();
        });
        return made;
    };
    QToolButton* add = withMenu(
        stripButton("Add  ", "stages.add", "Add a stage after the chosen one (A)"), makeAddMenu());
    QToolButton* earlier =
        acting(stripButton("←", "stages.earlier", "Move the chosen stage earlier"),
               [&] { moveStage(workspace, -1); });
    QToolButton* later = acting(stripButton("→", "stages.later", "Move the chosen stage later"),
                                [&] { moveStage(workspace, 1); });
    QToolButton* remove = acting(stripButton("Remove", "stages.remove", "Remove the chosen stage"),
                                 [&] { removeStage(workspace); });
    QToolButton* text = acting(stripButton("Text…", "stages.text", "Edit the stages as text (T)"),
                               [this] { editAsText(); });
    QToolButton* copy = withMenu(
        stripButton("Copy as  ", "stages.copy", "Copy the whole pipeline, as text or as code"),
        makeCopyMenu());
    auto* end = described(
        new QCheckBox("Always show the end"), "stages.end",
        "Keep the pipeline's result and its verdict in view while an earlier stage is edited");
    connect(end, &QCheckBox::toggled, &workspace, &Workspace::setShowsEnd);

    connect(&workspace, &Workspace::problemChanged, this, [=, &workspace] {
        const std::size_t place = workspace.choice().place;
        const std::size_t count = workspace.choice().pipelineIn(workspace.document()).size();
        add->setEnabled(workspace.hasSource());
        text->setEnabled(workspace.hasSource());
        earlier->setEnabled(place > 0 && place < count);
        later->setEnabled(place + 1 < count);
        remove->setEnabled(place < count);
        copy->setEnabled(workspace.hasOutput() && !workspace.stale());
        end->setVisible(count > 1);
    });
    QLabel* heading = plainLabel("Stages ");
    setBold(heading);
    return rowOf({heading, add, remove, earlier, later, text, copy, nullptr, end});
}

QMenu* StageStrip::makeAddMenu() {
    Workspace& workspace = m_model.workspace();
    auto* menu = new QMenu(this);
    const auto offer = [&](std::string_view name, std::string_view summary,
                           const std::function<Pipeline(const TensorFormat&)>& make) {
        // After a tab, a menu sets the text in a column of its own.
        menu->addAction(toQt(name) + '\t' + toQt(summary), this, [this, &workspace, make] {
            commitTyping(*window());
            addStages(workspace, make);
        });
    };
    for (const Stage& kind : everyStage())
        offer(kind.name(), kind.summary(),
              [&kind](const TensorFormat& input) { return Pipeline{starterStage(kind, input)}; });
    menu->addSeparator();
    for (const Preset& preset : presets())
        offer(preset.name, preset.summary,
              [&preset](const TensorFormat&) { return parsePipeline(preset.name); });
    return menu;
}

QMenu* StageStrip::makeCopyMenu() {
    auto* menu = new QMenu(this);
    const auto offer = [&](const QString& title,
                           const std::function<std::string(const Document&)>& make) {
        menu->addAction(title, this, [this, title, make] {
            const Workspace& workspace = m_model.workspace();
            const StageChoice& choice = workspace.choice();
            try {
                QGuiApplication::clipboard()->setText(
                    toQt(make({choice.fileIn(workspace.document()),
                               choice.pipelineIn(workspace.document())})));
                emit copied("Copied as " + title);
            } catch (const Error& error) {
                emit m_model.notice(sentence(error.what()) + '.');
            }
        });
    };
    offer("Pipeline text", [](const Document& own) { return formatPipeline(own.pipeline); });
    for (const auto& [flavour, title] : {std::pair(CodeFlavour::OpenCvPython, "OpenCV and NumPy"),
                                         {CodeFlavour::PyTorch, "torchvision"},
                                         {CodeFlavour::Warplens, "Warplens, in Python"}})
        offer(title,
              [flavour = flavour](const Document& own) { return pipelineCode(Job(own), flavour); });
    offer("Warplens, as a command", commandLine);
    return menu;
}

void StageStrip::showAddMenu() {
    findChild<QToolButton*>("stages.add")->showMenu();
}

void StageStrip::editAsText() {
    const Workspace& workspace = m_model.workspace();
    const StageChoice& choice = workspace.choice();
    if (const auto typed = askPipelineText(this, choice.pipelineIn(workspace.document()),
                                           factsOf(*choice.fileIn(workspace.document()).image)))
        m_opener.openPipeline([stages = *typed] { return stages; });
}

} // namespace warplens::ui
