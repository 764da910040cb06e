#include "tests/gpu/pipeline_cases.h"

#include "tests/gpu/runners.h"

namespace warplens::test {
namespace {

constexpr std::string_view kBodiesOnHost = "cuda_bodies_on_host";

class BodiesOnHost final : public Backend {
public:
    [[nodiscard]] BackendKind kind() const override { return BackendKind::Cpu; }
    [[nodiscard]] std::string device() const override { return std::string(kBodiesOnHost); }
    Timing run(const Tensor& source, const Operation& operation, const Region& region,
               const MutableTensorView& output) override {
        runKernelBodiesOnHost(source.view(), operation, region, output);
        return {};
    }
    Timing runPasses(const Tensor& input, std::span<const Pass> passes,
                     const MutableTensorView& output) override {
        runPlanBodiesOnHost(fuse(input.view(), passes, Loading::ByPixel), {input.view()}, {},
                            output);
        return {};
    }
};

std::string anyOf(Dice& dice, const std::vector<std::string>& words) {
    return words[dice.between(0, std::ssize(words) - 1)];
}

std::string randomMethod(Dice& dice) {
    const std::string like = anyOf(dice, resizeNames());
    std::string text = " like=" + like;
    if (like.starts_with("onnx"))
        text += " coordinates=" + anyOf(dice, namesOf<OnnxCoordinates>());
    if (like == "onnx-nearest")
        text += " nearest=" + anyOf(dice, namesOf<OnnxNearest>());
    else if (like.starts_with("onnx") && dice.flip())
        text += " antialias=true";
    return dice.between(0, 7) == 0 ? text + " rounding=" + anyOf(dice, namesOf<Rounding>()) : text;
}

std::string randomWarp(Dice& dice, Size size) {
    std::string text =
        concat("warp ", dice.real(0.6, 1.4), ',', dice.real(-0.4, 0.4), ',', dice.real(-6, 6), ',',
               dice.real(-0.4, 0.4), ',', dice.real(0.6, 1.4), ',', dice.real(-6, 6));
    if (dice.flip())
        text += concat(',', dice.real(-0.004, 0.004), ',', dice.real(-0.004, 0.004), ",1");
    else if (dice.flip())
        text += " arithmetic=opencv4";
    else if (dice.flip())
        text += anyOf(dice, {" a=-0.5", " edge=0.5", " a=-1 edge=0,-1"});
    return concat(text, " size=", size, " mode=", anyOf(dice, namesOf<Interpolation>()),
                  " padding=", anyOf(dice, namesOf<WarpPadding>()), " fill=9");
}

std::string randomStage(Dice& dice) {
    const Size size{dice.between(1, 40), dice.between(1, 40)};
    switch (dice.between(0, 16)) {
    case 0:
        return concat("crop ", dice.between(-6, 6), ',', dice.between(-6, 6), ',', size.width + 7,
                      ',', size.height + 7, " fill=3");
    case 1: return concat("center-crop ", size, " offset=", anyOf(dice, namesOf<CropOffset>()));
    case 2: return "flip " + anyOf(dice, namesOf<FlipAxes>());
    case 3: return "turn " + anyOf(dice, namesOf<QuarterTurns>());
    case 4: return concat("resize ", size, randomMethod(dice));
    case 5:
        return concat(
            "resize ",
            anyOf(dice, {"short=17", "short=20 max=25", "long=31", "scale=0.5", "scale=0.37x1.6"}),
            randomMethod(dice));
    case 6:
        return concat("letterbox ", size,
                      dice.flip()   ? " like=letterbox-affine"
                      : dice.flip() ? " stride=8"
                                    : randomMethod(dice));
    case 7: return concat("pad ", dice.between(0, 5), ",2,0,", dice.between(0, 5), " fill=7");
    case 8: return concat("place ", dice.between(-9, 9), ",3 size=", size);
    case 9:
    case 10: return randomWarp(dice, size);
    case 11:
        return concat("slice ", dice.between(12, 30),
                      " overlap=0.25 order=", anyOf(dice, namesOf<TileOrder>()));
    case 12:
        return "channels " +
               anyOf(dice, {"reverse", "grey", "grey weights=0.25,0.5,0.25", "0,0,0", "2,0"});
    case 13:
        return "normalize " + anyOf(dice, {"divide=255", "mean=127.5 std=-128",
                                           "divide=255 mean=0.4,0.5,0.6 std=0.2,0.3,0.25"});
    case 14:
        return concat("to ", anyOf(dice, namesOf<PixelType>()), ' ',
                      anyOf(dice, {"hwc", "chw", "nchw", "nhwc"}));
    case 15: return "to " + anyOf(dice, {"int8 scale=0.7 zero=-100", "uint8 rounding=truncate"});
    default: return "off flip both";
    }
}

} // namespace

Program programFor(const Pipeline& pipeline, const Tensor& source) {
    const Layout layout = source.view().packing() == Packing::Planar ? Layout::NCHW : Layout::NHWC;
    return lower(pipeline, {{source.shape(), numberTypeOf(source.type()), layout}});
}

PipelineCase randomPipeline(Dice& dice) {
    PipelineCase made;
    const Packing packing = dice.flip() ? Packing::Planar : Packing::Interleaved;
    if (dice.between(0, 3) == 0) {
        const auto format = static_cast<YuvFormat>(dice.between(0, 5));
        const Size half{dice.between(1, 20), dice.between(1, 20)};
        const Shape frame = halvesRows(format) ? Shape{1, 1, 3 * half.height, 2 * half.width}
                                               : Shape{1, 2, half.height, 2 * half.width};
        made = {
            dice.noise(format == YuvFormat::P010 ? PixelType::U16 : PixelType::U8, frame, packing),
            parsePipeline(
                concat("yuv ", nameOf(format), " matrix=", anyOf(dice, namesOf<YuvMatrix>()),
                       " range=", anyOf(dice, namesOf<YuvRange>()),
                       anyOf(dice, {"", " chroma=bilinear", " chroma=bilinear siting=left"})))};
    } else {
        made.source =
            dice.noise(dice.oneOf({PixelType::U8, PixelType::U8, PixelType::U16, PixelType::F32}),
                       {dice.oneOf({1, 1, 2}), dice.oneOf({1, 2, 3, 3, 4, 5}), dice.between(1, 45),
                        dice.between(1, 45)},
                       packing);
    }
    for (const Index count = dice.between(1, 6); std::ssize(made.pipeline) < count;) {
        made.pipeline.push_back(parsePipeline(randomStage(dice)).front());
        Index items = 0;
        refusal([&] { items = programFor(made.pipeline, made.source).output().shape.batch; });
        if (items == 0 || items > 40)
            made.pipeline.pop_back();
    }
    return made;
}

void PipelineBackend::SetUp() {
    if (GetParam() == "cuda" && !missingGpu().empty())
        GTEST_SKIP() << missingGpu();
    if (GetParam() == kBodiesOnHost)
        backend = std::make_unique<BodiesOnHost>();
    else
        backend = makeBackend(parseName<BackendKind>(GetParam(), "backend"));
}

Tensor PipelineBackend::apply(const std::string& text, const Tensor& source) {
    return runProgram(*backend, source, programFor(parsePipeline(text), source));
}

std::vector<std::string> pipelineBackends() {
    std::vector<std::string> names{"reference", std::string(kBodiesOnHost)};
#ifdef WARPLENS_WITH_HIGHWAY
    names.emplace_back("cpu");
#endif
#ifdef WARPLENS_WITH_CUDA
    names.emplace_back("cuda");
#endif
    return names;
}

} // namespace warplens::test
