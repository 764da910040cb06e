// The View menu.

#include "ui/services/preferences.h"
#include "ui/shell/commands.h"
#include "ui/widgets/dialogs.h"

#include "ui/widgets/theme.h"

#include <QActionGroup>
#include <QMainWindow>
#include <QMenuBar>

namespace warplens::ui {
namespace {

constexpr double kZoomPerKey = 1.5;
constexpr double kWipePerKey = 0.05;

} // namespace

void Commands::addViewMenu() {
    QMenu* menu = m_to.window.menuBar()->addMenu("&View");
    Model& model = m_to.model;
    addLayoutActions(menu);
    menu->addSeparator();
    add(menu, {"fit", "&Fit", Qt::Key_F, "Fit the pictures to their panes"},
        [&] { model.visibleOutputViewport().fit(); });
    add(menu,
        {"actual", "&Actual size", Qt::CTRL | Qt::Key_0, "One image pixel for each screen pixel"},
        [&] { model.visibleOutputViewport().showActualSize(); })
        ->setIconText("1:1");
    add(menu, {"zoom.in", "Zoom &in", Qt::Key_Plus, "Zoom in"}, [&] {
        model.visibleOutputViewport().zoomBy(kZoomPerKey);
    })->setShortcuts({Qt::Key_Plus, Qt::Key_Equal});
    add(menu, {"zoom.out", "Zoom &out", Qt::Key_Minus, "Zoom out"},
        [&] { model.visibleOutputViewport().zoomBy(1 / kZoomPerKey); });
    menu->addSeparator();
    addProbeActions(menu);
    menu->addSeparator();
    addDisplayActions(menu);
    menu->addSeparator();
    m_modes = add(
        menu,
        {"modes", "&Modes", Qt::Key_M,
         "Every padding × align_corners side by side, for a warp or a grid"},
        [&] {
            const auto& diff = model.results().diff;
            model.changeView([&](ViewOptions& view) {
                view.modesOpen = !view.modesOpen;
                // Its pictures are too small for a montage, and the worst channel tells most.
                if (view.modesOpen && !view.channel &&
                    model.display().style == ChannelStyle::Montage)
                    view.channel = diff ? diff->verdict.statistics.worst.channel : 0;
            });
        },
        [&] { return model.job() && !model.modeVariants().empty(); });
    m_modes->setCheckable(true);
    addPanelActions(menu);
    QMenu* themes = menu->addMenu("&Theme");
    auto* group = new QActionGroup(this);
    for (const auto& [theme, text] :
         {std::pair(Theme::System, "System"), {Theme::Light, "Light"}, {Theme::Dark, "Dark"}}) {
        QAction* choice = group->addAction(themes->addAction(text, this, [theme = theme] {
            preferences::setTheme(theme);
            applyTheme(theme);
        }));
        choice->setCheckable(true);
        choice->setChecked(theme == preferences::theme());
    }
}

void Commands::addProbeActions(QMenu* menu) {
    Model& model = m_to.model;
    const auto hasOutput = [&] { return model.job() != nullptr; };
    add(
        menu,
        {"goto", "&Go to pixel…", Qt::CTRL | Qt::Key_G,
         "Zoom to an output pixel and pin the probe there"},
        [&] {
            if (const auto pixel = askPixel(&m_to.window, model.job()->outputShape().size(),
                                            model.view().pinned.value_or(Pixel{})))
                model.goTo(*pixel);
        },
        hasOutput);
    add(
        menu,
        {"worst", "Go to the &worst pixel", Qt::Key_W,
         "Zoom to the largest difference and pin the probe there"},
        [&] {
            const auto diff = model.results().diff;
            if (!diff || diff->revision != model.results().revision ||
                diff->verdict.statistics.worstCell.diffClass == DiffClass::Equal)
                return tell("No difference has been found");
            if (model.panes() == std::vector{PaneKind::Source} ||
                model.panes() == std::vector{PaneKind::Source, PaneKind::A})
                model.chooseLayout(PaneLayout::Four);
            model.goTo(diff->verdict.statistics.worst);
        },
        hasOutput);
    add(
        menu,
        {"unpin", "&Unpin the probe", Qt::Key_Escape, "Let the probe follow the pointer again"},
        [&] { model.pin(std::nullopt); }, [&] { return model.view().pinned.has_value(); });
}

void Commands::addDisplayActions(QMenu* menu) {
    Model& model = m_to.model;
    const auto hasSource = [&] { return model.workspace().hasSource(); };
    add(
        menu,
        {"normalise", "&Normalise the range", Qt::Key_N,
         "Show the source's least value as black and its greatest as white"},
        [&] {
            model.changeView([&](ViewOptions& view) {
                view.range = normalisedRange(*model.document().source.image);
            });
        },
        hasSource)
        ->setIconText("Normalise");
    add(menu, {"reset", "&Reset the range", Qt::Key_R, "Go back to the range of the source's type"},
        [&] { model.changeView([](ViewOptions& view) { view.range.reset(); }); })
        ->setIconText("Reset");
    add(
        menu,
        {"channel.next", "Next &channel", Qt::Key_C,
         "Step through the channels, then back to all of them"},
        [&] {
            model.changeView([&](ViewOptions& view) {
                const Index next = view.channel.value_or(-1) + 1;
                view.channel =
                    next < model.shownShape().channels ? std::optional(next) : std::nullopt;
            });
        },
        hasSource);
    add(menu,
        {"channel.all", "All c&hannels", Qt::SHIFT | Qt::Key_C,
         "Go back to colour, or to the montage"},
        [&] { model.changeView([](ViewOptions& view) { view.channel.reset(); }); });
    for (const int direction : {-1, 1}) {
        add(
            menu,
            direction < 0 ? Description{"item.previous", "Previous item", Qt::Key_Comma,
                                        "Show the batch's previous item"}
                          : Description{"item.next", "Next item", Qt::Key_Period,
                                        "Show the batch's next item"},
            [&model, direction] {
                const Index items = model.shownShape().batch;
                model.changeView([=](ViewOptions& view) {
                    view.item = (view.item + direction + items) % items;
                });
            },
            hasSource);
    }
    for (const int direction : {-1, 1}) {
        add(menu,
            direction < 0 ? Description{"wipe.left", "Wipe left", Qt::Key_BracketLeft,
                                        "Move the wipe's divider"}
                          : Description{"wipe.right", "Wipe right", Qt::Key_BracketRight,
                                        "Move the wipe's divider"},
            [&model, direction] {
                model.changeView([=](ViewOptions& view) {
                    view.layout = PaneLayout::Wipe;
                    view.setWipe(view.wipeShare + direction * kWipePerKey);
                });
            });
    }
}

void Commands::addLayoutActions(QMenu* menu) {
    const std::array<Description, 5> layouts{
        {{"four", "Four panes", Qt::Key_4, "The source, both sides and their difference"},
         {"two", "Two panes", Qt::Key_2, "Two panes; again for another pair"},
         {"one", "One pane", Qt::Key_1, "One pane; again for the next"},
         {"wipe", "Wipe", Qt::Key_X, "A and B on either side of a divider"},
         {"flicker", "Flicker", Qt::Key_B, "A and B in turn"}}};
    for (std::size_t i = 0; i < layouts.size(); ++i) {
        m_layouts[i] = add(menu, layouts[i], [this, i] {
            m_to.model.chooseLayout(static_cast<PaneLayout>(i));
            refresh();
        });
        m_layouts[i]->setCheckable(true);
    }
}

void Commands::addPanelActions(QMenu* menu) {
    const auto hasSource = [this] { return m_to.model.workspace().hasSource(); };
    const std::array<Description, 5> panels{
        {{"explain", "E&xplain", Qt::Key_E,
          "How your own output was made from the source, and what went wrong"},
         {"audit", "A&udit", Qt::Key_K, "Your own kernel, with what is wrong with it on its lines"},
         {"files", "Fi&les", Qt::Key_L, "Show or fold the list of files"},
         {"plots", "Plot&s", Qt::Key_P, "Show or fold the plots"},
         {"inspector", "E&ditor and probe", Qt::Key_I,
          "Show or fold the stage's editor and the probe"}}};
    for (const Description& panel : panels)
        add(
            menu, panel, [] {}, hasSource)
            ->setCheckable(true);
    m_panels = menu->addMenu("Other &panels");
    add(menu,
        {"part.next", "Go to the next panel", Qt::Key_F6,
         "Move the keys on to the next bar or panel"},
        [] {});
    add(menu,
        {"part.previous", "Go to the previous panel", Qt::SHIFT | Qt::Key_F6,
         "Move the keys back by a bar or a panel"},
        [] {});
    add(menu,
        {"layout.reset",
         "Reset la&yout",
         {},
         "Put the panes and the panels back as they first were"},
        [] {});
}

} // namespace warplens::ui
