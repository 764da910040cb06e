// What holds for any pipeline.
#include "gpu/compare/pipeline_tolerance.h"
#include "tests/gpu/pipeline_cases.h"
#include "tests/gpu/runners.h"

namespace warplens::test {
namespace {

class RandomPipelines : public PipelineBackend {};
ON_EVERY_PIPELINE_BACKEND(RandomPipelines);

TEST_P(RandomPipelines, AgreeWithTheReference) {
    const auto reference = makeBackend(BackendKind::Reference);
    Dice dice(15);
    for (int trial = 0; trial < 400; ++trial) {
        const auto [source, pipeline] = randomPipeline(dice);
        SCOPED_TRACE(
            concat(source.shape(), ' ', nameOf(source.type()), ": ", formatPipeline(pipeline)));
        const Program program = programFor(pipeline, source);
        const Tensor ours = runProgram(*backend, source, program);
        const Tensor expected = runProgram(*reference, source, program);
        const Region whole = Region::whole(ours.size());
        for (Index item = 0; item < ours.shape().batch; ++item) {
            const Tolerance bound =
                pipelineTolerance(source, 0, finiteRange(source.view()).largestMagnitude(),
                                  program.steps, item, whole, {program.output().type});
            ASSERT_TRUE(passed(
                diff(ours.item(item).view(), expected.item(item).view(), bound, whole).statistics));
        }
    }
}

TEST_P(RandomPipelines, GiveTheSameBitsInARegionAsInTheWhole) {
    Dice dice(16);
    for (int trial = 0; trial < 400; ++trial) {
        const auto [source, pipeline] = randomPipeline(dice);
        const Program program = programFor(pipeline, source);
        const Tensor whole = runProgram(*backend, source, program);
        // At a larger step a warp may take another kernel, which rounds in its own way.
        const bool warps = std::any_of(program.steps.begin(), program.steps.end(),
                                       [](const Step& step) { return step.as<Warp>(); });
        const auto [width, height] = whole.size();
        Region region{dice.between(0, width - 1), dice.between(0, height - 1), 0, 0,
                      warps ? 1 : dice.between(1, 4)};
        region.width = dice.between(1, ceilDiv(width - region.x, region.step));
        region.height = dice.between(1, ceilDiv(height - region.y, region.step));
        const Index item = dice.between(0, whole.shape().batch - 1);
        Tensor part = dice.strided(whole.type(), whole.item(0).shape().withSize(region.size()),
                                   dice.flip() ? Packing::Planar : Packing::Interleaved);
        runSteps(*backend, source, program.steps, item, region, part.mutableView());
        ASSERT_TRUE(sameValues(part.view(), whole.item(item).crop(region).view()))
            << source.shape() << ": " << formatPipeline(pipeline);
    }
}

TEST_P(RandomPipelines, EqualTheirStagesRunApart) {
    Dice dice(17);
    for (int trial = 0; trial < 200; ++trial) {
        const auto [source, pipeline] = randomPipeline(dice);
        const Program program = programFor(pipeline, source);
        // A warp's kernel, and so its rounding, goes by how its input is stored. That differs when
        // the stages run apart.
        if (std::any_of(program.steps.begin(), program.steps.end(),
                        [](const Step& step) { return step.as<Warp>() || step.as<Perspective>(); }))
            continue;
        Tensor held = source;
        for (const Stage& stage : pipeline)
            held = runProgram(*backend, held, programFor({stage}, held));
        ASSERT_TRUE(sameValues(held.view(), runProgram(*backend, source, program).view()))
            << formatPipeline(pipeline);
    }
}

TEST_P(RandomPipelines, ResizeBytesToTheReferencesBitsWhereTheLibraryCountsInWholeNumbers) {
    const auto reference = makeBackend(BackendKind::Reference);
    Dice dice(18);
    for (const ResizeSpec& spec : resizeCatalogue()) {
        for (int trial = 0; trial < 12 && (spec.weighings[0].weighing != Weighing::Float ||
                                           spec.filter == Filter::Nearest);
             ++trial) {
            const Size to{dice.between(1, 30), dice.between(1, 30)};
            const Size from = trial % 3 == 0 ? Size{to.width * 2, to.height * (2 + trial % 2)}
                                             : Size{dice.between(1, 90), dice.between(1, 90)};
            const Tensor source = dice.noise(
                PixelType::U8, Shape{1, dice.between(1, 4)}.withSize(from), Packing::Interleaved);
            const Program program =
                programFor(parsePipeline(concat("resize ", to, " like=", spec.name)), source);
            ASSERT_TRUE(sameValues(runProgram(*backend, source, program).view(),
                                   runProgram(*reference, source, program).view()))
                << spec.name << ' ' << from << ' ' << to;
        }
    }
}

} // namespace
} // namespace warplens::test
