#include "ui/services/stored_view.h"

#include "app/document/json_archive.h"
#include "ui/model/model.h"

namespace warplens {

template <>
struct Names<ui::PaneKind> {
    using enum ui::PaneKind;
    static constexpr auto all = std::to_array<Named<ui::PaneKind>>(
        {{Source, "source"}, {A, "a"}, {B, "b"}, {Difference, "difference"}});
};

template <>
struct Names<ui::PaneLayout> {
    using enum ui::PaneLayout;
    static constexpr auto all = std::to_array<Named<ui::PaneLayout>>(
        {{Four, "four"}, {Two, "two"}, {One, "one"}, {Wipe, "wipe"}, {Flicker, "flicker"}});
};

template <>
struct Names<ChannelStyle> {
    using enum ChannelStyle;
    static constexpr auto all = std::to_array<Named<ChannelStyle>>(
        {{Colour, "colour"}, {Flow, "flow"}, {Montage, "montage"}});
};

template <>
struct Names<HeatmapMode> {
    using enum HeatmapMode;
    static constexpr auto all = std::to_array<Named<HeatmapMode>>(
        {{Absolute, "absolute"}, {Signed, "signed"}, {Classes, "classes"}});
};

namespace archive {

struct StoredZoom {
    Point centre{};
    double scale = 1;
};

struct StoredView {
    ui::ViewOptions options{};
    /// Black and white.
    std::optional<Point> range{};
    std::optional<Point> pinned{};
    /// Of the source and of the output; nothing where the picture is fitted.
    std::array<std::optional<StoredZoom>, 2> zooms{};
};

void fields(auto& visit, StoredZoom& zoom) {
    visit("centre", zoom.centre);
    visit("scale", zoom.scale);
}

void fields(auto& visit, StoredView& view) {
    ui::ViewOptions& options = view.options;
    visit("layout", options.layout);
    visit("pair", options.pair);
    visit("enlarged", options.enlarged);
    visit("wipe", options.wipeShare);
    visit("item", options.item);
    visit("channel", options.channel);
    visit("channel_style", options.channelStyle);
    visit("heatmap", options.heatmap);
    visit("range", view.range);
    visit("pinned", view.pinned);
    visit("zooms", view.zooms);
}

} // namespace archive

namespace ui {

Json storedView(Model& model) {
    const ViewOptions& options = model.view();
    archive::StoredView view{options};
    if (options.range)
        view.range = {options.range->lowest, options.range->highest};
    if (options.pinned)
        view.pinned = {static_cast<double>(options.pinned->x),
                       static_cast<double>(options.pinned->y)};
    const std::array viewports{&model.sourceViewport(), &model.outputViewport()};
    for (const int i : {0, 1}) {
        if (!viewports[i]->isFitted())
            view.zooms[i] = {viewports[i]->centre(), viewports[i]->scale()};
    }
    return archive::Writer{}.write(view);
}

void restoreView(Model& model, const Json& stored) {
    archive::StoredView view;
    if (!stored.is_null())
        archive::Reader{{}, "view"}.read(stored, view);
    // Also false for NaN.
    const auto isModest = [](Point point) { return std::abs(point.x) + std::abs(point.y) < 1e9; };
    const Shape shape = model.shownShape();
    ViewOptions& options = view.options;
    options.item = std::clamp<Index>(options.item, 0, shape.batch - 1);
    if (options.channel)
        options.channel = std::clamp<Index>(*options.channel, 0, shape.channels - 1);
    if (options.pair[0] == options.pair[1])
        options.pair = ViewOptions{}.pair;
    options.setWipe(std::isfinite(options.wipeShare) ? options.wipeShare : ViewOptions{}.wipeShare);
    if (view.range && std::isfinite(view.range->x - view.range->y))
        options.range = {view.range->x, view.range->y};
    model.changeView([&](ViewOptions& shown) { shown = options; });
    model.outputViewport().fit();
    if (view.pinned && isModest(*view.pinned))
        model.pin(Pixel{std::llround(view.pinned->x), std::llround(view.pinned->y)});
    const std::array viewports{&model.sourceViewport(), &model.outputViewport()};
    for (const int i : {0, 1}) {
        if (const auto& zoom = view.zooms[i]; zoom && isModest(zoom->centre) && zoom->scale > 0)
            viewports[i]->place(zoom->centre, zoom->scale);
    }
}

} // namespace ui
} // namespace warplens
