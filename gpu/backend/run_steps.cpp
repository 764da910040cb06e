#include "gpu/backend/run_steps.h"

#include <algorithm>

namespace warplens {
namespace {

/// A resize's tables grow with the region's sides, so a longer one is computed in pieces.
constexpr Index kLongestResizedSide = 1 << 17;

} // namespace

StepsRun runSteps(Backend& backend, const Tensor& input, std::span<const Step> steps, Index item,
                  const Region& region, const MutableTensorView& output) {
    const bool resizes = std::any_of(steps.begin(), steps.end(),
                                     [](const Step& step) { return step.as<Resample>(); });
    const Index side = resizes ? kLongestResizedSide : std::max(region.width, region.height);
    StepsRun run;
    for (Index row = 0; row < region.height; row += side) {
        for (Index column = 0; column < region.width; column += side) {
            const Region part{column, row, std::min(side, region.width - column),
                              std::min(side, region.height - row)};
            const PassPlan plan = planPasses(
                input.view(), steps, item,
                {region.pixelX(column), region.pixelY(row), part.width, part.height, region.step},
                output.type);
            run.timing.add(backend.runPasses(plan.partOf(input), plan.passes, output.crop(part)));
            const auto last =
                std::find_if(plan.passes.rbegin(), plan.passes.rend(), [](const Pass& pass) {
                    return !std::holds_alternative<ValueChange>(pass.work);
                });
            if (last != plan.passes.rend() && part.size() == region.size())
                run.grid = last->grid;
        }
    }
    return run;
}

Tensor runProgram(Backend& backend, const Tensor& source, const Program& program) {
    const TensorFormat& format = program.output();
    Tensor result(pixelTypeOf(format.type), format.shape, packingOf(format.layout));
    for (Index item = 0; item < format.shape.batch; ++item)
        runSteps(backend, source, program.steps, item, Region::whole(format.shape.size()),
                 result.mutableView().items(item, 1));
    return result;
}

} // namespace warplens
