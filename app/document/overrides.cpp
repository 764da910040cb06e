#include "app/document/overrides.h"

#include "app/document/like_options.h"
#include "app/document/recipe_grid.h"

namespace warplens {
namespace {

void overrideWarp(stage::Warp& warp, const Overrides& overrides,
                  const std::function<Size()>& inputSize) {
    warp.mode = overrides.mode.value_or(warp.mode);
    warp.padding = overrides.warpPadding.value_or(warp.padding);
    warp.arithmetic = overrides.arithmetic.value_or(warp.arithmetic);
    const bool aligned = warp.convention == Convention::ThetaAligned;
    if (overrides.alignCorners.value_or(aligned) == aligned)
        return;
    if (!aligned)
        warp.convertTo(Convention::Theta, inputSize());
    warp.convention = aligned ? Convention::Theta : Convention::ThetaAligned;
}

void overrideSample(stage::Sample& sample, const Overrides& overrides) {
    GridOptions& options = sample.options;
    options.mode = overrides.mode.value_or(options.mode);
    options.padding = overrides.gridPadding.value_or(options.padding);
    const bool aligned = options.alignCorners;
    if (overrides.alignCorners.value_or(aligned) == aligned)
        return;
    editRecipe(sample, [&](GridRecipe& recipe) {
        recipe.alignCorners = recipe.alignCorners.value_or(aligned);
    });
    options.alignCorners = !aligned;
}

void overrideLike(Stage& stage, const std::string& like, const std::function<Size()>& inputSize) {
    auto* letterbox = stage.as<stage::Letterbox>();
    if (const auto* warp = stage.as<stage::Warp>())
        stage = stagesOf({.like = like,
                          .size = warp->outputSize(inputSize()),
                          .fill = warp->fill,
                          .arithmetic = warp->arithmetic,
                          .rounding = warp->rounding})
                    .front();
    else if (letterbox && like != kPaddedLetterbox)
        letterbox->method.setLike(like);
    else if (letterbox)
        letterbox->method.setLike(ResizeMethod{}.like);
    else if (auto* resize = stage.as<stage::Resize>(); resize && findResize(like))
        resize->method.setLike(like);
    else if (resize)
        stage =
            stagesOf({.like = like, .size = resize->size.size, .rounding = resize->method.rounding})
                .front();
}

} // namespace

Pipeline withOverrides(Pipeline pipeline, const Overrides& overrides, const SourceFacts& source) {
    for (auto stage = pipeline.begin(); stage != pipeline.end(); ++stage) {
        if (!stage->isOn)
            continue;
        const auto inputSize = [&] {
            return lower({pipeline.begin(), stage}, source).output().shape.size();
        };
        if (auto* warp = stage->as<stage::Warp>())
            overrideWarp(*warp, overrides, inputSize);
        if (auto* sample = stage->as<stage::Sample>())
            overrideSample(*sample, overrides);
        if (overrides.like)
            overrideLike(*stage, *overrides.like, inputSize);
        if (auto* letterbox = stage->as<stage::Letterbox>();
            letterbox && letterbox->method.like == letterbox->kAsWarp)
            letterbox->arithmetic = overrides.arithmetic.value_or(letterbox->arithmetic);
    }
    return pipeline;
}

std::string describe(const Overrides& overrides, const Pipeline& pipeline) {
    const bool warps = firstOn<stage::Warp>(pipeline) != nullptr;
    const bool samples = firstOn<stage::Sample>(pipeline) != nullptr;
    const bool resizes = firstOn<stage::Resize>(pipeline) || firstOn<stage::Letterbox>(pipeline);
    if (overrides.like && (warps || resizes))
        return *overrides.like;
    std::string text;
    const auto add = [&](const std::string& word) { text += (text.empty() ? "" : ", ") + word; };
    if (overrides.arithmetic && warps)
        add(nameOf(*overrides.arithmetic));
    if (overrides.mode && (warps || samples))
        add(nameOf(*overrides.mode));
    if (overrides.warpPadding && warps)
        add(nameOf(*overrides.warpPadding));
    if (overrides.gridPadding && samples)
        add(nameOf(*overrides.gridPadding));
    if (overrides.alignCorners && (warps || samples))
        add(*overrides.alignCorners ? "aligned" : "not aligned");
    return text;
}

} // namespace warplens
