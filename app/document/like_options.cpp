#include "app/document/like_options.h"

#include "app/text/format.h"

namespace warplens {
namespace {

/// In the plainest stage that says it.
Stage placing(const Box& place, std::optional<Size> size, const Fill& fill) {
    if (!size)
        return {stage::Place{{place.x0, place.y0}, {}, fill}};
    const stage::Pad::Margins margins{place.x0, place.y0, size->width - place.x1,
                                      size->height - place.y1};
    if (*std::min_element(margins.begin(), margins.end()) >= 0)
        return {stage::Pad{margins, fill}};
    return {
        stage::Crop{{-place.x0, -place.y0, size->width - place.x0, size->height - place.y0}, fill}};
}

} // namespace

std::optional<Mirroring> parseMirroring(std::string_view text, const std::string& field) {
    constexpr std::string_view kFirst = "-first";
    std::vector<std::string> names{"none"};
    for (const bool comesFirst : {false, true}) {
        for (const FlipAxes axes : choicesOf<FlipAxes>()) {
            if (text ==
                names.emplace_back(fmt::format("{}{}", nameOf(axes), comesFirst ? kFirst : "")))
                return Mirroring{axes, comesFirst};
        }
    }
    if (text != names.front())
        refuseChoice(text, names, field);
    return std::nullopt;
}

std::vector<std::string> likeNames() {
    std::vector<std::string> names = resizeNames();
    names.insert(names.end(),
                 {std::string(kPaddedLetterbox), std::string(stage::Letterbox::kAsWarp)});
    return names;
}

Pipeline stagesOf(const LikeOptions& options) {
    const bool isWarp = options.like == stage::Letterbox::kAsWarp;
    const bool isBoxed = options.like == kPaddedLetterbox;
    if (!isWarp && !isBoxed && !findResize(options.like))
        refuseChoice(options.like, likeNames(), "like");
    if (options.place && options.place->empty())
        refuse("place", formatBox(*options.place), " is empty");
    ResizeMethod method{.alpha = options.alpha, .rounding = options.rounding};
    method.setLike(isBoxed ? method.like : options.like);

    Pipeline stages;
    const bool flipsFirst = options.flip && options.flip->comesFirst && !isWarp;
    const bool flipsAfter = options.flip && !flipsFirst;
    const auto flipIf = [&](bool wanted) {
        if (wanted && options.flip)
            stages.push_back({stage::Flip{options.flip->axes}});
    };
    if (options.crop && !isWarp)
        stages.push_back({stage::Crop{*options.crop, options.fill}});
    flipIf(flipsFirst);
    if (isWarp || (isBoxed && !options.place)) {
        stage::Letterbox letterbox{.size = {options.size}, .method = method, .fill = options.fill};
        letterbox.arithmetic = isWarp ? options.arithmetic : Arithmetic::Float;
        // The picture alone is flipped, so that an odd pixel of padding stays last.
        const bool padsLater = isBoxed && flipsAfter;
        letterbox.stride = padsLater ? std::optional<Index>(1) : std::nullopt;
        stages.push_back({letterbox});
        flipIf(flipsAfter);
        if (padsLater)
            stages.push_back({stage::CenterCrop{{options.size}, CropOffset::Round, options.fill}});
        return stages;
    }
    stages.push_back(
        {stage::Resize{{options.place ? options.place->size() : options.size}, method}});
    flipIf(flipsAfter);
    if (options.place && (!options.size || *options.place != Box::whole(*options.size)))
        stages.push_back(placing(*options.place, options.size, options.fill));
    return stages;
}

} // namespace warplens
