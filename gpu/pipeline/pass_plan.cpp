#include "gpu/pipeline/pass_plan.h"

#include <algorithm>

namespace warplens {
namespace {

/// The input positions that `count` samples of a move read along one axis.
struct MovedAxis {
    Index first = 0;
    Index inside = 0;
    /// Which of those positions the first sample is; it may lie before or after them.
    Index offset = 0;

    MovedAxis(Index start, Index direction, Index count, Index step, Index length) {
        const Index lowest = direction > 0 ? start : start - (count - 1) * step;
        const Index skipped = lowest < 0 ? ceilDiv(-lowest, step) : 0;
        first = lowest + skipped * step;
        inside = first < length ? std::min(count - skipped, ceilDiv(length - first, step)) : 0;
        offset = (start - first) / step;
    }
};

/// Works backward through the steps. `wanted` is what must come out of the one at hand.
class Planner {
public:
    Planner(Index item, const Region& region) : m_plan{item, region, {}} {}

    void add(const Step& step, const Shape& input) {
        m_step = &step;
        m_input = input;
        std::visit([this](const auto& work) { plan(work); }, step.work);
    }

    PassPlan take() {
        std::reverse(m_plan.passes.begin(), m_plan.passes.end());
        return std::move(m_plan);
    }

private:
    template <class Work>
    Pass& addPass(Work work, const Region& region) {
        return m_plan.passes.emplace_back(Pass{.work = std::move(work),
                                               .region = region,
                                               .channels = m_step->shape.channels,
                                               .type = m_step->type,
                                               .stage = m_step->stage});
    }
    [[nodiscard]] Region wanted() const { return m_plan.read; }
    [[nodiscard]] Region allWanted() const { return Region::whole(wanted().size()); }

    template <class Work>
    void addReadingAll(Work work) {
        addPass(std::move(work), wanted());
        m_plan.read = Region::whole(m_input.size());
    }
    void plan(const Warp& warp) { addReadingAll(Operation(warp)); }
    void plan(const TileSheet& sheet) { addReadingAll(Operation(sheet)); }
    void plan(const Perspective& warp) { addReadingAll(warp); }
    void plan(const YuvDecode& decode) { addReadingAll(decode); }
    void plan(const ValueChange& change) { addPass(change, allWanted()); }

    void plan(const GridStep& grid) {
        const Tensor points = grid.points->generate(wanted(), m_plan.item);
        addPass(Operation(GridSample{points.view(), grid.options}), allWanted()).grid = points;
        m_plan.read = Region::whole(m_input.size());
    }

    void plan(const Resample& resample) {
        Region read;
        addPass(separableFor(resample, wanted(), read), allWanted());
        m_plan.read = read;
    }

    void plan(const TileBatch& tiles) {
        const Box box = tiles.plan.box(m_plan.item / m_input.batch);
        m_plan.item %= m_input.batch;
        plan(Move{.origin = {box.x0, box.y0}, .fill = tiles.fill});
    }

    void plan(const Move& move) {
        const Region out = wanted();
        const Region walked =
            move.transposes ? Region{out.y, out.x, out.height, out.width, out.step} : out;
        const MovedAxis x(move.origin.x + move.direction.x * walked.x, move.direction.x,
                          walked.width, out.step, m_input.width);
        const MovedAxis y(move.origin.y + move.direction.y * walked.y, move.direction.y,
                          walked.height, out.step, m_input.height);
        Move amongSamples{{x.offset, y.offset}, move.direction, move.transposes};
        m_plan.read = {x.first, y.first, x.inside, y.inside, out.step};
        if (m_plan.read.empty()) {
            // It is all fill, but a pass needs an input: one pixel, which is missed.
            m_plan.read = {0, 0, 1, 1};
            amongSamples = {{2, 2}};
        }
        // A crop within the image needs no pass: the step before it computes just that part.
        if (amongSamples == Move{} && m_plan.read.size() == out.size())
            return;
        const Warp warp{amongSamples.outputToInput(), out.size(), Interpolation::Nearest,
                        WarpPadding::Constant, move.fill};
        addPass(Operation(warp), Region::whole(out.size())).onlyMoves = true;
    }

    PassPlan m_plan;
    const Step* m_step = nullptr;
    Shape m_input;
};

Pass copyingPass(Index channels, Size size, PixelType type) {
    return {ValueChange::copying(channels), Region::whole(size), channels, type};
}

} // namespace

PassPlan planPasses(const TensorView& input, std::span<const Step> steps, Index item,
                    const Region& region, PixelType output) {
    Planner planner(item, region);
    for (std::size_t i = steps.size(); i-- > 0;)
        planner.add(steps[i], i == 0 ? input.shape : steps[i - 1].shape);
    PassPlan plan = planner.take();

    // Only a change of values can load or store a narrow type.
    std::vector<Pass>& passes = plan.passes;
    const auto changesValues = [](const Pass& pass) {
        return std::holds_alternative<ValueChange>(pass.work);
    };
    if (passes.empty() || !(traitsOf(input.type).isSampled || changesValues(passes.front())))
        passes.insert(passes.begin(), copyingPass(input.shape.channels, plan.read.size(),
                                                  sampledTypeOf(numberTypeOf(input.type))));
    if (passes.back().type != output && !changesValues(passes.back()))
        passes.push_back(copyingPass(passes.back().channels, region.size(), output));
    passes.back().type = output;
    passes.back().standsAlone = steps.size() == 1 && passes.size() == 1;
    return plan;
}

} // namespace warplens
