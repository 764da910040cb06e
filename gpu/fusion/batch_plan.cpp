#include "gpu/fusion/batch_plan.h"

#include "gpu/pipeline/pass_plan.h"

#include <algorithm>

namespace warplens {
namespace {

class BatchPlanner {
public:
    BatchPlanner(const Program& program, Loading loading, std::optional<std::size_t> matrixStage)
        : m_program(program), m_loading(loading), m_matrixStage(matrixStage) {}

    /// Cuts the steps before each slice, since its tiles share what comes before it. Steps that
    /// look at one pixel at a time can just as well be done for each tile, and need no cut.
    BatchPlan plan() {
        const std::vector<Step>& steps = m_program.steps;
        std::size_t start = 0;
        bool isPointwise = true;
        std::optional<std::size_t> slice;
        for (std::size_t i = 0; i < steps.size(); ++i) {
            if (steps[i].as<TileBatch>()) {
                if (!isPointwise)
                    addRun(std::exchange(start, i), i, slice);
                slice = i;
            }
            isPointwise =
                isPointwise && (steps[i].as<ValueChange>() || (i == 0 && steps[i].as<YuvDecode>()));
        }
        addRun(start, steps.size(), slice);
        return std::move(m_plan);
    }

private:
    /// Of what step `index` reads, or of the result.
    [[nodiscard]] PixelType typeBefore(std::size_t index, bool isResult = false) const {
        if (isResult)
            return pixelTypeOf(m_program.output().type);
        return index == 0 ? pixelTypeOf(m_program.source().type) : m_program.steps[index - 1].type;
    }

    [[nodiscard]] BatchPlan fused(std::size_t start, std::size_t end, PixelType from,
                                  PixelType to) const {
        const TensorView input{nullptr, from, m_program.inputOf(start), {}};
        PassPlan passes = planPasses(input, std::span(m_program.steps).subspan(start, end - start),
                                     0, Region::whole(m_program.inputOf(end).size()), to);
        for (Pass& pass : passes.passes)
            pass.standsAlone = pass.standsAlone && !m_matrixStage;
        BatchPlan plan = fuse({nullptr, from, input.shape.withSize(passes.read.size()), {}},
                              passes.passes, m_loading);
        auto* first = std::get_if<FusedPass>(&plan.front().work);
        if (first && !first->yuv)
            first->load = PixelMap::of(passes.read) * first->load;
        else if (passes.read != Region::whole(input.size()))
            plan.front().read = passes.read;
        for (PlannedPass& pass : plan)
            pass.takesMatrices = m_matrixStage && warpStageOf(pass) == m_matrixStage;
        return plan;
    }

    static std::optional<std::size_t> warpStageOf(const PlannedPass& planned) {
        if (const FusedPass* pass = planned.fused())
            return pass->warp() ? std::optional(pass->warp()->stage) : std::nullopt;
        const Pass& pass = std::get<Pass>(planned.work);
        return std::holds_alternative<ValueChange>(pass.work) ? std::nullopt
                                                              : std::optional(pass.stage);
    }

    void append(BatchPlan part) { std::move(part.begin(), part.end(), std::back_inserter(m_plan)); }

    void addRun(std::size_t start, std::size_t end, std::optional<std::size_t> slice) {
        const PixelType from = typeBefore(start);
        const PixelType to = typeBefore(end, end == m_program.steps.size());
        BatchPlan part = fused(start, end, from, to);
        if (!slice)
            return append(std::move(part));

        const Step& step = m_program.steps[*slice];
        const TileBatch& tiles = *step.as<TileBatch>();
        const bool onlyCopiesRows =
            m_program.steps.size() == 1 &&
            packingOf(m_program.source().layout) == packingOf(m_program.output().layout);
        if (part.front().fused() && !onlyCopiesRows) {
            part.front().tiles = tiles.plan;
            return append(std::move(part));
        }
        if (start < *slice || from != step.type)
            append(fused(start, *slice, from, step.type));
        m_plan.push_back({Pass{Operation(tiles), Region::whole(step.shape.size()),
                               step.shape.channels, step.type},
                          {},
                          tiles.plan});
        if (*slice + 1 < end || to != step.type)
            append(fused(*slice + 1, end, step.type, to));
    }

    const Program& m_program;
    Loading m_loading;
    std::optional<std::size_t> m_matrixStage;
    BatchPlan m_plan;
};

} // namespace

BatchPlan planBatch(const Program& program, Loading loading,
                    std::optional<std::size_t> matrixStage) {
    return BatchPlanner(program, loading, matrixStage).plan();
}

MutableTensorView viewAfter(const PlannedPass& pass, const TensorView& input, Index matrices) {
    Shape shape = pass.shape();
    shape.batch =
        pass.takesMatrices ? matrices : input.shape.batch * (pass.tiles ? pass.tiles->count() : 1);
    const bool isYuv = pass.fused() && pass.fused()->yuv;
    return MutableTensorView::packed(nullptr, pass.type(), shape,
                                     isYuv ? Packing::Interleaved : packingAfter(input));
}

Pass withMatrix(Pass pass, const Homography& outputToSource) {
    if (auto* perspective = std::get_if<Perspective>(&pass.work)) {
        perspective->outputToSource = outputToSource;
        return pass;
    }
    Warp& warp = std::get<Warp>(std::get<Operation>(pass.work));
    if (outputToSource.isAffine())
        warp.outputToSource = outputToSource.topRows();
    else if (warp.arithmetic == Arithmetic::Float)
        pass.work =
            Perspective{outputToSource, warp.outputSize, warp.mode, warp.padding, warp.fill};
    else
        refuse("matrices", "arithmetic=opencv4 is that of cv::warpAffine, and takes no homography");
    return pass;
}

} // namespace warplens
