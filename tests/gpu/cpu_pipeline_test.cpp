// The short cuts that pipelines take on the host: the CPU backend's on every instruction set, and
// the reference's one.
#include "gpu/cpu/cpu.h"
#include "gpu/cpu/thinned_warp.h"
#include "gpu/pipeline/pass_plan.h"
#include "gpu/reference/reference.h"
#include "tests/gpu/pipeline_cases.h"
#include "tests/gpu/runners.h"

#include <hwy/targets.h>

namespace warplens::test {
namespace {

class CpuPipelines : public testing::TestWithParam<std::int64_t> {
protected:
    void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
    void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};
INSTANTIATE_TEST_SUITE_P(, CpuPipelines, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& info) { return hwy::TargetName(info.param); });

/// Most are bilinear and affine, as that kernel has the most cases. They span several of its tiles.
std::string largeWarp(Dice& dice) {
    const double turn = dice.real(0, 6.3);
    const double scale = dice.oneOf({0.3, 1.0, 1.0, 1.7, 4.0});
    std::string text = concat("warp ", scale * std::cos(turn), ',', -scale * std::sin(turn), ',',
                              dice.real(0, 200), ',', scale * std::sin(turn), ',',
                              scale * std::cos(turn), ',', dice.real(0, 150));
    text +=
        dice.oneOf({"", "", "", "", "", ",0.0004,-0.0003,1", " arithmetic=opencv4", " edge=0.5"});
    return concat(text, " size=", Size{dice.between(60, 420), dice.between(60, 200)},
                  " mode=", dice.oneOf({"bilinear", "bilinear", "bilinear", "nearest", "bicubic"}),
                  " padding=",
                  dice.oneOf({"constant", "constant", "border", "reflect", "reflect101", "wrap"}),
                  " fill=", dice.oneOf({"9", "9", "9", "9.5"}));
}

std::string warpThenShrink(Dice& dice) {
    std::string text = concat(dice.oneOf({"", "", "", "", "slice 150 | "}), largeWarp(dice));
    for (Index left = dice.between(0, 2); left > 0; --left)
        text += dice.oneOf({" | flip horizontal", " | flip vertical", " | turn 90", " | turn 270",
                            " | pad 30,7,0,19 fill=7", " | crop 13,5,58,55", " | channels reverse",
                            " | normalize divide=255"});
    const std::vector<std::string> names = resizeNames();
    return concat(text, dice.oneOf({" | resize ", " | letterbox "}),
                  Size{dice.between(1, 90), dice.between(1, 16)}, " like=",
                  dice.flip() ? "opencv-linear" : names[dice.between(0, std::ssize(names) - 1)]);
}

/// A plan of one pass has nothing to thin.
Tensor runPassByPass(const BatchPlan& plan, Tensor held, std::span<const Homography> matrices) {
    for (const PlannedPass& pass : plan) {
        const TensorView view = viewAfter(pass, held.view(), std::ssize(matrices));
        Tensor next(view.type, view.shape, view.packing());
        cpu::runPlan({pass}, {held.view()}, matrices, next.mutableView());
        held = next;
    }
    return held;
}

TEST_P(CpuPipelines, GiveAThinnedWarpTheBitsOfTheWholeOne) {
    Dice dice(31);
    int thinned = 0;
    for (int trial = 0; trial < 500; ++trial) {
        const Tensor source =
            dice.noise(dice.oneOf({PixelType::U8, PixelType::U8, PixelType::U8, PixelType::U16,
                                   PixelType::F32}),
                       {dice.oneOf({1, 1, 1, 2}), dice.oneOf({1, 2, 3, 3, 3, 4, 5}),
                        dice.oneOf<Index>({1, 70, 130, 131}), dice.oneOf<Index>({2, 90, 200, 257})},
                       dice.flip() ? Packing::Planar : Packing::Interleaved);
        const std::string text = warpThenShrink(dice);
        SCOPED_TRACE(concat(source.shape(), ' ', nameOf(source.type()), ": ", text));
        const Pipeline pipeline = parsePipeline(text);
        Program program;
        // Not every library resizes every type.
        if (!refusal([&] { program = programFor(pipeline, source); }).empty())
            continue;
        std::vector<Homography> matrices;
        if (text.starts_with("warp") && dice.between(0, 4) == 0)
            matrices.assign(source.shape().batch, Homography::of({{0.7, 0.2, -9, -0.2, 0.7, 11}}));
        const BatchPlan plan =
            planBatch(program, Loading::ByRow, matrices.empty() ? std::nullopt : std::optional(0U));
        for (std::size_t i = 1; i < plan.size(); ++i)
            thinned += cpu::ThinnedWarp::of(plan[i - 1], plan[i]) ? 1 : 0;

        const Tensor expected = runPassByPass(plan, source, matrices);
        Tensor ours(expected.type(), expected.shape(), expected.view().packing());
        cpu::runPlan(plan, {source.view()}, matrices, ours.mutableView());
        ASSERT_TRUE(sameValues(ours.view(), expected.view()));
    }
    EXPECT_GT(thinned, 250);
}

TEST(ReferencePipelines, LeaveOutOnlyThePixelsThatNoTapReads) {
    Dice dice(33);
    int resizesAfterSampling = 0;
    for (int trial = 0; trial < 150; ++trial) {
        const bool isFrame = dice.between(0, 3) == 0;
        const Tensor source = isFrame ? dice.noise(PixelType::U8, {1, 1, 90, 200}, Packing::Planar)
                                      : dice.noise(dice.oneOf({PixelType::U8, PixelType::F32}),
                                                   {1, 3, 70, 90}, Packing::Planar);
        const std::string shrink = warpThenShrink(dice);
        const std::string text = isFrame ? "yuv nv12" + shrink.substr(shrink.rfind(" | ")) : shrink;
        SCOPED_TRACE(text);
        const Pipeline pipeline = parsePipeline(text);
        Program program;
        if (!refusal([&] { program = programFor(pipeline, source); }).empty())
            continue;
        const Step& last = program.steps.back();
        const PassPlan plan = planPasses(source.view(), program.steps, 0,
                                         Region::whole(last.shape.size()), last.type);

        // A pass on its own is computed whole.
        Tensor expected = plan.partOf(source);
        for (const Pass& pass : plan.passes) {
            Tensor next(pass.type, pass.shape(), Packing::Planar);
            reference::runPasses(expected.view(), {&pass, 1}, next.mutableView());
            expected = next;
        }
        for (std::size_t i = 1; i < plan.passes.size(); ++i)
            resizesAfterSampling +=
                std::holds_alternative<Separable>(plan.passes[i].work) &&
                        !std::holds_alternative<ValueChange>(plan.passes[i - 1].work)
                    ? 1
                    : 0;
        Tensor ours(expected.type(), expected.shape(), Packing::Planar);
        reference::runPasses(plan.partOf(source).view(), plan.passes, ours.mutableView());
        ASSERT_TRUE(sameValues(ours.view(), expected.view()));
    }
    EXPECT_GT(resizesAfterSampling, 75);
}

TEST_P(CpuPipelines, LetterboxBytesToTheReferencesBits) {
    const auto backend = makeBackend(BackendKind::Cpu);
    const auto reference = makeBackend(BackendKind::Reference);
    Dice dice(32);
    for (int trial = 0; trial < 300; ++trial) {
        const Tensor source =
            dice.noise(PixelType::U8,
                       {1, dice.oneOf({1, 2, 3, 3, 4}), dice.between(1, 60), dice.between(1, 300)},
                       dice.flip() ? Packing::Planar : Packing::Interleaved);
        const std::string text = concat(
            dice.oneOf({"resize ", "letterbox "}), Size{dice.between(1, 100), dice.between(1, 40)},
            dice.oneOf({"", " | channels reverse", " | flip horizontal"}),
            dice.oneOf({"", " | normalize divide=255", " | normalize divide=255 mean=0.4 std=0.2",
                        " | normalize mean=127.5 std=-128", " | to float32"}),
            dice.oneOf({"", " | to nchw", " | to nchw", " | to nhwc", " | to float16 nchw"}));
        Program program;
        if (!refusal([&] { program = programFor(parsePipeline(text), source); }).empty())
            continue;
        ASSERT_TRUE(sameValues(runProgram(*backend, source, program).view(),
                               runProgram(*reference, source, program).view()))
            << source.shape() << ": " << text;
    }
}

} // namespace
} // namespace warplens::test
