#include "ui/shell/side_chooser.h"

#include "app/document/like_options.h"

#include "ui/model/model.h"
#include "ui/model/qt_text.h"
#include "ui/shell/intake.h"
#include "ui/widgets/command_palette.h"
#include "ui/widgets/widgets.h"

#include <QActionGroup>
#include <QMenu>

namespace warplens::ui {
namespace {

QAction* addOption(QMenu& menu, QActionGroup* group, const QString& text, bool checked,
                   Workspace& workspace, int side, const std::function<void(Side&)>& change) {
    QAction* action = menu.addAction(text, &menu, [&workspace, side, change] {
        workspace.edit("Choose what to compare", [&](Document& document) {
            document.sides[side].setFile({});
            change(document.sides[side]);
        });
    });
    action->setCheckable(true);
    action->setChecked(checked);
    group->addAction(action);
    return action;
}

template <class Value>
void addOverride(QMenu& parent, const QString& title, Workspace& workspace, int side,
                 std::optional<Value> Overrides::*member) {
    QMenu* menu = parent.addMenu(title);
    auto* group = new QActionGroup(menu);
    const auto add = [&](const QString& text, const std::optional<Value>& value) {
        addOption(*menu, group, text, workspace.document().sides[side].overrides.*member == value,
                  workspace, side, [=](Side& chosen) { chosen.overrides.*member = value; });
    };
    add("As in the stages", std::nullopt);
    if constexpr (std::is_enum_v<Value>) {
        for (const Value value : choicesOf<Value>())
            add(toQt(nameOf(value)), value);
    } else if constexpr (std::is_same_v<Value, std::string>) {
        for (const std::string& name : likeNames())
            add(toQt(name), name);
    } else {
        add("False", false);
        add("True", true);
    }
}

/// What will compute a side that has no picture yet.
BackendKind expectedBackend(const Side& side, const Results& results) {
    const bool hasGpu =
        results.backends && results.backends->problems[static_cast<int>(BackendKind::Cuda)].empty();
    return side.backend.value_or(hasGpu ? BackendKind::Cuda : BackendKind::Cpu);
}

} // namespace

SideChooser::SideChooser(Model& model, int side, const QList<QAction*>& openers)
    : m_model(model), m_side(side), m_openers(openers) {
    described(this, side == 0 ? "side.first" : "side.second",
              "Side " + sideName(side) +
                  ": a backend, other settings, stages of its own, or your own file or code");
    setProperty(kDropSide, side);
    setFixedWidth(fontMetrics().averageCharWidth() * 23);
    setPopupMode(QToolButton::InstantPopup);
    setFocusPolicy(Qt::TabFocus);
    setMenu(new QMenu(this));
    menu()->setToolTipsVisible(true);
    menu()->setProperty(kPalettePrefix, "Side " + sideName(side) + " › ");
    connect(menu(), &QMenu::aboutToShow, this, &SideChooser::fillMenu);
    connect(&model, &Model::resultsChanged, this, &SideChooser::refresh);
    connect(&model.workspace(), &Workspace::documentChanged, this, &SideChooser::refresh);
    refresh();
}

void SideChooser::fillMenu() {
    menu()->clear();
    qDeleteAll(menu()->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
    qDeleteAll(menu()->findChildren<QActionGroup*>(Qt::FindDirectChildrenOnly));
    Workspace& workspace = m_model.workspace();
    const Document& document = workspace.document();
    const Results& results = m_model.results();
    const Backend* used = results.sides[m_side] ? results.sides[m_side]->backend : nullptr;

    for (QAction* opener : std::as_const(m_openers))
        menu()
            ->addAction(opener->objectName() == "open.code" ? "My own code…" : "My own file…",
                        opener, &QAction::trigger)
            ->setToolTip(opener->toolTip());
    menu()->addSeparator();
    auto* group = new QActionGroup(menu());
    for (const BackendKind kind : choicesOf<BackendKind>()) {
        const std::string problem =
            results.backends ? results.backends->problems[static_cast<int>(kind)] : "";
        addOption(*menu(), group,
                  toQt(titleOf(kind) + (problem.empty() ? "" : " (" + problem + ')')),
                  used && used->kind() == kind && !document.sides[m_side].code, workspace, m_side,
                  [kind](Side& side) { side.backend = kind; })
            ->setEnabled(problem.empty());
    }

    const Side& side = document.sides[m_side];
    if (side.code)
        return;
    menu()->addSeparator();
    QAction* own = menu()->addAction(
        side.isFile() ? "Stages for the file" : "Stages of its own", this, [this, &workspace] {
            workspace.edit("Choose what to compare", [&](Document& edited) {
                Side& chosen = edited.sides[m_side];
                if (chosen.pipeline)
                    return chosen.pipeline.reset();
                chosen.pipeline = chosen.isFile() ? Pipeline{} : edited.computedBy(m_side);
                chosen.overrides = {};
                workspace.chooseAfterEdit(StageChoice{m_side}.endIn(edited));
            });
        });
    own->setToolTip(
        side.isFile()
            ? "Run stages on the file before it is compared"
            : "Give this side a copy of the stages, to edit apart: training beside deployment");
    own->setCheckable(true);
    own->setChecked(side.pipeline.has_value());

    const Pipeline& stages = side.pipeline && !side.isFile() ? *side.pipeline : document.pipeline;
    const bool warps = firstOn<stage::Warp>(stages) != nullptr;
    if (warps || firstOn<stage::Sample>(stages)) {
        addOverride(*menu(), "Mode", workspace, m_side, &Overrides::mode);
        if (warps)
            addOverride(*menu(), "Padding", workspace, m_side, &Overrides::warpPadding);
        else
            addOverride(*menu(), "Padding", workspace, m_side, &Overrides::gridPadding);
        addOverride(*menu(), "align_corners", workspace, m_side, &Overrides::alignCorners);
    }
    if (warps)
        addOverride(*menu(), "Arithmetic", workspace, m_side, &Overrides::arithmetic);
    if (warps || firstOn<stage::Resize>(stages) || firstOn<stage::Letterbox>(stages))
        addOverride(*menu(), "Like a library", workspace, m_side, &Overrides::like);
    menu()
        ->addAction("Same settings as the stages", this,
                    [this] {
                        m_model.workspace().edit("Choose what to compare", [&](Document& edited) {
                            edited.sides[m_side].overrides = {};
                        });
                    })
        ->setEnabled(document.sides[m_side].overrides != Overrides{});
}

void SideChooser::refresh() {
    const Side& side = m_model.document().sides[m_side];
    const auto& preview = m_model.results().sides[m_side];
    const QString label = side.code       ? toQt(side.code->title())
                          : side.isFile() ? pathText(side.file.path.filename())
                          : preview       ? toQt(preview->label)
                                          : toQt(titleOf(expectedBackend(side, m_model.results())));
    const QString shown =
        fontMetrics()
            .elidedText(label, side.isFile() ? Qt::ElideMiddle : Qt::ElideRight, width() - 26)
            .replace('&', "&&") +
        "  ";
    if (shown != text())
        setText(shown);
}

} // namespace warplens::ui
