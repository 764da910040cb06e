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
#include "ui/widgets/command_palette.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/widgets.h"

#include <QClipboard>
#include <QGridLayout>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QToolButton>

namespace warplens::ui {
namespace {

/// The side that alone runs a row; nothing if both do, or neither.
std::optional<int> onlySideOf(const Document& document, std::optional<int> row) {
    const auto shares = [&](int number) {
        return !document.sides[number].pipeline && !document.sides[number].isFile() &&
               !document.sides[number].code;
    };
    return row || shares(0) == shares(1) ? row : std::optional(shares(0) ? 0 : 1);
}

/// What a row's stages run on.
QString rowInput(const Document& document, std::optional<int> row) {
    const auto ignoresShared = [&](int side) {
        return document.sides[side].pipeline || document.sides[side].isFile() ||
               document.sides[side].code;
    };
    const bool hasTwoFiles = document.sides[0].isFile() && document.sides[1].isFile();
    if (!row && (hasTwoFiles || (ignoresShared(0) && ignoresShared(1))))
        return "Not in use";
    return pathText(StageChoice{row}.fileIn(document).path.filename()).remove("sample:");
}

} // namespace

StageStrip::StageStrip(Model& model, Opener& opener) : m_model(model), m_opener(opener) {
    Workspace& workspace = model.workspace();
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(8, 4, 4, 2);
    layout->setVerticalSpacing(2);
    layout->setColumnStretch(1, 1);
    for (const std::optional<int> side : {std::optional<int>(), {0}, {1}}) {
        const std::array badges{sideBadge(0), sideBadge(1)};
        auto* input = new ElidedLabel;
        input->setMaximumWidth(fontMetrics().averageCharWidth() * 16);
        QWidget* title = rowOf({badges[0], badges[1], input, nullptr, plainLabel("→")});
        setTone(title, Tone::Quiet);
        StageRow* row = m_rows.emplace_back(new StageRow(model, side));
        layout->addWidget(title, side.value_or(-1) + 1, 0);
        layout->addWidget(row, side.value_or(-1) + 1, 1);
        const auto refresh = [=, &workspace] {
            const Document& document = workspace.document();
            const bool exists = !side || document.sides[*side].pipeline;
            for (const int number : {0, 1})
                badges[number]->setVisible(onlySideOf(document, side) == number);
            input->setFullText(rowInput(document, side));
            title->setVisible(exists);
            row->setVisible(exists);
        };
        connect(&workspace, &Workspace::documentChanged, this, refresh);
        refresh();
    }
    layout->addWidget(makeButtons(), 0, 2);
}

bool StageStrip::busy() const {
    return std::ranges::any_of(m_rows, &StageRow::busy);
}

void StageStrip::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(0, 0, width(), 1, palette().mid());
    painter.fillRect(0, height() - 1, width(), 1, palette().mid());
}

void StageStrip::keyPressEvent(QKeyEvent* event) {
    std::vector<StageRow*> rows = m_rows;
    std::erase_if(rows, std::mem_fn(&QWidget::isHidden));
    const auto from = std::ranges::find_if(rows, &QWidget::hasFocus) - rows.begin();
    const auto to = from + (event->key() == Qt::Key_Down ? 1 : event->key() == Qt::Key_Up ? -1 : 0);
    if (from == std::ssize(rows) || to == from || to < 0 || to == std::ssize(rows))
        return event->ignore();
    rows[to]->setFocus();
    rows[to]->chooseEnd();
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
        iconButton("add", "stages.add", "Add a stage after the chosen one (A)"), makeAddMenu());
    QToolButton* earlier =
        acting(iconButton("earlier", "stages.earlier", "Move the chosen stage earlier"),
               [&] { moveStage(workspace, -1); });
    QToolButton* later = acting(iconButton("later", "stages.later", "Move the chosen stage later"),
                                [&] { moveStage(workspace, 1); });
    QToolButton* remove = acting(iconButton("remove", "stages.remove", "Remove the chosen stage"),
                                 [&] { removeStage(workspace); });
    QToolButton* text = acting(iconButton("text", "stages.text", "Edit the stages as text (T)"),
                               [this] { editAsText(); });
    QToolButton* copy =
        withMenu(iconButton("copy", "stages.copy", "Copy the whole pipeline, as text or as code"),
                 makeCopyMenu());
    add->setText("Add");
    add->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    add->menu()->setProperty(kPalettePrefix, "Add a stage › ");
    copy->menu()->setProperty(kPalettePrefix, "Copy the stages as › ");
    QToolButton* end = iconButton("end", "stages.end",
                                  "Always show the end: keep the pipeline's result and its verdict "
                                  "in view while an earlier stage is edited");
    end->setCheckable(true);
    connect(end, &QToolButton::toggled, &workspace, &Workspace::setShowsEnd);

    connect(&workspace, &Workspace::problemChanged, this, [=, &workspace] {
        const std::size_t place = workspace.choice().place;
        const std::size_t count = workspace.choice().pipelineIn(workspace.document()).size();
        add->setEnabled(workspace.hasSource());
        text->setEnabled(workspace.hasSource());
        earlier->setEnabled(place > 0 && place < count);
        later->setEnabled(place + 1 < count);
        remove->setEnabled(place < count);
        copy->setEnabled(workspace.hasOutput() && !workspace.stale());
        end->setEnabled(count > 1);
    });
    QWidget* buttons = rowOf({add, remove, earlier, later, text, copy, end});
    buttons->layout()->setSpacing(1);
    return buttons;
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
