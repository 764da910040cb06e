// The library's Pipeline on whole batches, against the reference, which fuses nothing.
#include "gpu/api/pipeline_runner.h"
#include "gpu/compare/pipeline_tolerance.h"
#include "gpu/core/number_text.h"
#include "gpu/cuda/fused/fused_kernel.h"
#include "tests/gpu/cases.h"
#include "tests/gpu/pipeline_cases.h"
#include "tests/gpu/runners.h"

#include <gmock/gmock.h>
#include <list>
#include <set>

#ifdef WARPLENS_WITH_CUDA
#include "tests/gpu/device_mirror.h"
#endif

namespace warplens::test {
namespace {

using enum PixelType;
using Matrices = std::optional<api::GivenMatrices>;

api::SourceFrame frameOf(const Tensor& pixels) {
    return {pixels.view(),
            pixels.view().packing() == Packing::Planar ? Layout::NCHW : Layout::NHWC};
}

Tensor referenceFor(const std::string& text, const Tensor& source) {
    return runProgram(*makeBackend(BackendKind::Reference), source,
                      programFor(parsePipeline(text), source));
}

testing::AssertionResult withinBounds(const std::string& text, const Tensor& source,
                                      const Tensor& result) {
    const Program program = programFor(parsePipeline(text), source);
    const Tensor expected = referenceFor(text, source);
    const Region whole = Region::whole(expected.size());
    const double largest = finiteRange(source.view()).largestMagnitude();
    for (Index item = 0; item < expected.shape().batch; ++item) {
        const Tolerance bound = pipelineTolerance(source, 0, largest, program.steps, item, whole,
                                                  {program.output().type});
        if (auto verdict =
                passed(diff(result.item(item).view(), expected.item(item).view(), bound, whole)
                           .statistics);
            !verdict)
            return verdict << " in item " << item << " of " << source.shape() << ": " << text;
    }
    return testing::AssertionSuccess();
}

class Fused : public PipelineBackend {
protected:
    /// With `dice`, the output has gaps and an odd address.
    Tensor run(const std::string& text, std::vector<api::SourceFrame> frames,
               Matrices matrices = {}, Dice* dice = nullptr) {
        api::PipelineRunner runner(text);
        const auto [shape, type, layout] =
            runner.describe(frames, matrices ? std::optional(matrices->count) : std::nullopt);
        Tensor result = dice ? dice->strided(pixelTypeOf(type), shape, packingOf(layout))
                             : Tensor(pixelTypeOf(type), shape, packingOf(layout));
        if (GetParam() == "cuda")
            runOnDevice(runner, frames, matrices, result.mutableView());
        else if (GetParam() == "cuda_bodies_on_host")
            runBodies(runner.stages(), frames, matrices, result.mutableView());
        else
            runner.run(frames, matrices, {result.mutableView()}, {backend->kind()}, true);
        return result;
    }

private:
    static void runBodies(const Pipeline& stages, std::span<const api::SourceFrame> frames,
                          const Matrices& given, const MutableTensorView& output) {
        const auto* warp = firstOn<stage::Warp>(stages);
        std::optional<std::size_t> place;
        for (std::size_t i = 0; given && i < stages.size(); ++i)
            place = stages[i].as<stage::Warp>() ? i : place;
        Index first = 0;
        for (const api::SourceFrame& frame : frames) {
            const Program program = lower(stages, {frame.format()});
            const Index items =
                frames.size() == 1 ? output.shape.batch : program.output().shape.batch;
            const cuda::ItemMatrices matrices =
                given ? cuda::ItemMatrices{static_cast<const double*>(given->data) +
                                               first * given->numbers,
                                           given->numbers, true, warp->convention}
                      : cuda::ItemMatrices{};
            runPlanBodiesOnHost(planBatch(program, Loading::ByPixel, place),
                                frame.frameFor(program), matrices, output.items(first, items));
            first += items;
        }
    }

    static void runOnDevice([[maybe_unused]] api::PipelineRunner& runner,
                            [[maybe_unused]] std::vector<api::SourceFrame>& frames,
                            [[maybe_unused]] Matrices& matrices,
                            [[maybe_unused]] const MutableTensorView& output) {
#ifdef WARPLENS_WITH_CUDA
        std::list<DeviceMirror> mirrors;
        const auto upload = [&](const TensorView& view) -> TensorView {
            return mirrors.emplace_back(view).view();
        };
        for (api::SourceFrame& frame : frames) {
            frame = frame.moved(upload);
            frame.device = 0;
        }
        if (matrices && matrices->count % 2 == 0) {
            matrices->data = upload(matrices->bytes()).data;
            matrices->device = 0;
        }
        const DeviceMirror out(output);
        runner.run(frames, matrices, {out.view(), 0}, {}, true);
        out.download(output);
#endif
    }
};
ON_EVERY_PIPELINE_BACKEND(Fused);

TEST_P(Fused, RandomPipelinesAgreeWithTheReference) {
    Dice dice(21);
    for (int trial = 0; trial < 400; ++trial) {
        auto [source, pipeline] = randomPipeline(dice);
        source = dice.flip() ? withRandomStrides(dice, source) : source;
        const std::string text = formatPipeline(pipeline);
        ASSERT_TRUE(withinBounds(text, source,
                                 run(text, {frameOf(source)}, {}, dice.flip() ? &dice : nullptr)));
    }
}

struct SourceCase {
    const char* decoding;
    PixelType type;
    Index channels;
    Packing packing = Packing::Interleaved;

    [[nodiscard]] Tensor noise(Dice& dice, Size size, Index batch = 1) const {
        const bool halvesRows = *decoding == 'y' && channels == 1;
        return dice.noise(
            type, {batch, channels, halvesRows ? size.height * 3 / 2 : size.height, size.width},
            packing);
    }
};

const SourceCase kSources[] = {{"", U8, 3},
                               {"", U8, 1},
                               {"", U8, 2},
                               {"", U8, 4},
                               {"", U8, 3, Packing::Planar},
                               {"turn 270 | ", U8, 3},
                               {"", F32, 3},
                               {"yuv nv12 | ", U8, 1},
                               {"yuv i420 matrix=bt709 | flip vertical | ", U8, 1},
                               {"yuv uyvy range=full | ", U8, 2},
                               {"yuv p010 bits=8 | ", U16, 1},
                               {"yuv p010 | ", U16, 1},
                               {"yuv nv21 chroma=bilinear | ", U8, 1}};

struct SamplerCase {
    const char* text;
    /// Of bytes.
    bool isExact;
};

const SamplerCase kSamplers[] = {
    {"pad 3,5,7,1 fill=9", true},
    {"slice 72x40 overlap=0.3", true},
    {"letterbox 100x100", true},
    {"resize scale=0.5", true},
    {"resize 136x150 like=opencv-nearest", true},
    {"resize 132x41 like=opencv-linear-exact", true},
    {"resize 67x90 like=torch-bilinear", false},
    {"resize 40x37 like=pillow-bicubic alpha=plain", true},
    {"letterbox 180x140 like=torchvision-bilinear", true},
    {"resize 150x9 like=pillow-lanczos alpha=plain", true},
    {"resize 44x70 like=opencv-lanczos4", true},
    {"resize 170x131 like=pillow-bicubic alpha=plain", true},
    {"resize 170x70 like=opencv-cubic", true},
    {"resize 50x21 like=opencv-cubic", true},
    {"resize 36x7 like=opencv-area", true},
    {"warp 0.9,0.5,-20,-0.5,0.9,40 size=76x70 mode=nearest fill=5", false},
    {"warp 1.1,0.02,-9,-0.02,1.1,-7 size=96x80 padding=reflect | pad 4,0,0,2", false},
    {"warp 1,0.1,-5,0.1,1,-9,0.001,0.002,1 size=72x66 fill=200", false},
    {"warp 0.8,-0.3,9,0.3,0.8,-9 size=64x48 mode=bicubic padding=border", false}};

const char* const kEndings[] = {" | normalize divide=255 | to float16 nchw",
                                " | normalize divide=255 mean=0.45 std=0.225 | to float32 nchw",
                                " | normalize mean=127.5 std=127.5 | to bfloat16 nchw",
                                " | to nhwc",
                                " | to nchw",
                                " | to int8 nhwc scale=1 zero=-128",
                                " | normalize divide=255 | to float16 nhwc",
                                " | flip horizontal | turn 90 | to float32 nchw"};

TEST(FusedCases, ReachEveryKernelInOnePass) {
    Dice dice(1);
    std::set<std::pair<cuda::SamplerKind, cuda::SourceKind>> reached;
    for (const SourceCase& kind : kSources) {
        const Tensor source = kind.noise(dice, {158, 118});
        for (const SamplerCase& sampler : kSamplers) {
            const std::string text = concat(kind.decoding, sampler.text, kEndings[0]);
            const BatchPlan plan =
                planBatch(programFor(parsePipeline(text), source), Loading::ByPixel);
            const FusedPass* pass = plan.front().fused();
            // Sums of 16-bit pixels may need more than 32 bits, and a slice shares what precedes
            // it.
            if (pass->loadedType != U16 && !strstr(sampler.text, "slice")) {
                ASSERT_EQ(plan.size(), 1) << text;
            }
            cuda::TableBytes tables;
            const cuda::PreparedPass prepared = cuda::prepare(*pass, kTuringSharedBytes, tables);
            reached.emplace(prepared.kind,
                            cuda::sourceKindOf({pass, &prepared, nullptr, {source.view()}}));
        }
    }
    // Ten samplers on four sources of bytes, and seven of them on two sources of floats. No float
    // pixels are summed in whole numbers, unless they were decoded to 8 bits.
    EXPECT_EQ(reached.size(), 10 * 4 + 7 * 2 - 1);
}

TEST_P(Fused, EveryKernelGivesTheReferencesValues) {
    Dice dice(22);
    std::size_t ending = 0;
    for (const SourceCase& kind : kSources) {
        for (const SamplerCase& sampler : kSamplers) {
            Tensor source = kind.noise(dice, {158, 118}, dice.between(1, 2));
            source = dice.flip() ? withRandomStrides(dice, source) : source;
            const std::string text =
                concat(kind.decoding, sampler.text, kEndings[ending++ % std::size(kEndings)]);
            const Tensor result = run(text, {frameOf(source)});
            if (sampler.isExact && kind.type == U8)
                ASSERT_TRUE(sameValues(result.view(), referenceFor(text, source).view())) << text;
            else
                ASSERT_TRUE(withinBounds(text, source, result));
        }
        ++ending;
    }
}

TEST_P(Fused, FramesOfAListAreEachAsTheyAreAlone) {
    Dice dice(23);
    for (const char* text :
         {"yolo 96x64 | to float16", "clip 32", "yuv nv12 | letterbox 64x64",
          "slice 32 | resize 20x20", "letterbox 50x50 like=letterbox-affine | to chw"}) {
        const SourceCase kind = *text == 'y' && text[1] == 'u' ? kSources[7] : kSources[0];
        std::vector<Tensor> sources;
        std::vector<api::SourceFrame> frames;
        for (const Size size :
             {Size{192, 128}, {130, 70}, {96, 64}, {34, 200}, {130, 70}, {288, 100}})
            frames.push_back(frameOf(sources.emplace_back(kind.noise(dice, size))));
        const Tensor together = run(text, frames);
        Index first = 0;
        for (const api::SourceFrame& frame : frames) {
            const Tensor alone = run(text, {frame});
            ASSERT_TRUE(sameValues(together.items(first, alone.shape().batch).view(), alone.view()))
                << text;
            first += alone.shape().batch;
        }
    }
}

TEST_P(Fused, EachItemTakesItsOwnMatrixInEveryConvention) {
    Dice dice(24);
    for (int trial = 0; trial < 32; ++trial) {
        const std::string convention = namesOf<Convention>()[trial % 4];
        const int numbers = trial / 4 % 2 == 0 ? 6 : 9;
        const Index count = dice.between(1, 6);
        const SourceCase kind = dice.oneOf({kSources[0], kSources[6], kSources[7]});
        const Tensor source = kind.noise(dice, {90, 70}, dice.flip() ? 1 : count);
        const double reach = convention.starts_with("theta") ? 0.3 : 12;
        std::vector<double> all;
        for (Index i = 0; i < count; ++i) {
            const std::array m{dice.real(0.6, 1.3),  dice.real(-0.4, 0.4), dice.real(-reach, reach),
                               dice.real(-0.4, 0.4), dice.real(0.6, 1.3),  dice.real(-reach, reach),
                               dice.real(0, 0.002),  dice.real(0, 0.002),  1.0};
            all.insert(all.end(), m.begin(), m.begin() + numbers);
        }
        const auto textWith = [&](const std::string& matrix) {
            return concat(kind.decoding, "crop 2,2,88,66 | warp ", matrix,
                          " size=40x36 fill=7 convention=", convention,
                          " | normalize divide=255 | to nchw");
        };
        const Tensor crops = run(textWith(""), {frameOf(source)},
                                 api::GivenMatrices{all.data(), count, numbers, true});
        for (Index i = 0; i < count; ++i)
            ASSERT_TRUE(
                withinBounds(textWith(formatList(std::span(all).subspan(i * numbers, numbers))),
                             source.item(i % source.shape().batch), crops.item(i)));
    }
}

TEST_P(Fused, PlanesThatLieApartGiveWhatOneArrayDoes) {
    Dice dice(25);
    for (const std::string format : {"nv12", "nv21", "i420", "p010"}) {
        const Tensor frame =
            dice.noise(format == "p010" ? U16 : U8, {1, 1, 57, 44}, Packing::Planar);
        const Tensor luma = withRandomStrides(dice, frame.crop({0, 0, 44, 38}));
        const auto planeAt = [&](Index offset, Index width) {
            TensorView view = TensorView::packed(frame.view().address(0, 0, 38, offset),
                                                 frame.type(), {1, 1, 19, width}, Packing::Planar);
            return withRandomStrides(dice, Tensor::copyOf(view, Packing::Planar));
        };
        const bool isPlanar = format == "i420";
        const Tensor first = planeAt(0, isPlanar ? 22 : 44);
        const Tensor second = isPlanar ? planeAt(Index{19} * 22, 22) : Tensor();
        const std::string text = "yuv " + format + " | letterbox 32x32 | to nchw";
        EXPECT_TRUE(sameValues(
            run(text, {{luma.view(), Layout::HW, api::kHost, {first.view(), second.view()}}})
                .view(),
            referenceFor(text, frame).view()))
            << format;
    }
}

TEST_P(Fused, APadAroundNothingButFillIsAllFill) {
    const Tensor source = tensorOf(U8, {1, 1, 1, 2}, {10, 20});
    EXPECT_THAT(valuesOf(run("crop 5,5,7,7 fill=3 | pad 4,4,4,4 fill=3", {frameOf(source)}).view()),
                testing::Each(3));
}

} // namespace
} // namespace warplens::test
