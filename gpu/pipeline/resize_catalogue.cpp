#include "gpu/pipeline/resize_catalogue.h"

#include "gpu/pipeline/tap_rules.h"

#include <cmath>
#include <limits>

namespace warplens {
namespace {

using enum Library;
using enum Filter;
using enum Anchoring;

constexpr FilterKernel kBox{taps::box, 0.5};
constexpr FilterKernel kTriangle{taps::triangle, 1};
constexpr FilterKernel kHamming{taps::hamming, 1};
constexpr FilterKernel kSharpCubic{taps::cubic, 2, -0.75};
constexpr FilterKernel kCatmullRom{taps::cubic, 2, -0.5};
constexpr FilterKernel kLanczos3{taps::lanczos3, 3};
constexpr FilterKernel kLanczos4{taps::lanczos4, 4};
// Its weights fall by 0.27 with each pixel, and past this radius are below float32's precision.
constexpr FilterKernel kCubicSpline{taps::cubicSpline, 14};

constexpr TypeWeighing kFloat32{Weighing::Float32};
constexpr Weighings kAllFloat32{kFloat32, kFloat32, kFloat32};
constexpr Weighings kOpenCvLinear{{{Weighing::OpenCvLinear, 11}, kFloat32, kFloat32}};
constexpr Weighings kOpenCvExact{{{Weighing::FixedOnce, 8}, {Weighing::FixedOnce, 16}, kFloat32}};
constexpr Weighings kOpenCvLanczos{{{Weighing::FixedOnce, 11}, kFloat32, kFloat32}};
constexpr Weighings kOpenCvCubic{{{Weighing::Float32, 11}, kFloat32, kFloat32}};
constexpr Weighings kBlockMeans{
    {{Weighing::BlockMean}, {Weighing::BlockMean}, {Weighing::BlockMean}}};
constexpr Weighings kPillow{{{Weighing::FixedEachPass, 22}, {Weighing::FloatEachPass}, {}}};
constexpr Weighings kTorchvision{{{Weighing::FixedEachPass, TypeWeighing::kBitsThatFit}, {}, {}}};

// What OpenCV turns to for some scales. They cannot be asked for by name.
constexpr ResizeSpec kBlocks{"", OpenCv, "", Area, Centres, taps::openCvBlock, {}, kBlockMeans};
constexpr ResizeSpec kEnlargingArea{
    "", OpenCv, "", Area, Centres, taps::openCvEnlargingArea, kTriangle, kOpenCvLinear};

bool isWholeShrink(double shrink) {
    return std::abs(shrink - std::round(shrink)) < std::numeric_limits<double>::epsilon();
}

const ResizeSpec* insteadOfLinear(Point shrink, Index) {
    return shrink == Point{2, 2} ? &kBlocks : nullptr;
}

const ResizeSpec* insteadOfExact(Point shrink, Index channels) {
    return channels == 2 ? nullptr : insteadOfLinear(shrink, channels);
}

const ResizeSpec* insteadOfArea(Point shrink, Index) {
    if (shrink.x < 1 || shrink.y < 1)
        return &kEnlargingArea;
    return isWholeShrink(shrink.x) && isWholeShrink(shrink.y) ? &kBlocks : nullptr;
}

bool pillow13StartsWithColumns(Size from, Size to) {
    return from.height > to.height && from.height - to.height > 2 * (from.width - to.width);
}

// clang-format off
constexpr ResizeSpec kCatalogue[] = {
    {"opencv-nearest", OpenCv, "cv2.INTER_NEAREST", Nearest, Origin, taps::openCvNearest},
    {"opencv-linear", OpenCv, "cv2.INTER_LINEAR", Bilinear, Centres, taps::openCvLinear, kTriangle, kOpenCvLinear, nullptr, insteadOfLinear},
    {"opencv-cubic", OpenCv, "cv2.INTER_CUBIC", Bicubic, Centres, taps::centred, kSharpCubic, kAllFloat32},
    {"opencv-cubic-fixed", OpenCv, "cv2.INTER_CUBIC", Bicubic, Centres, taps::openCvCubic, kSharpCubic, kOpenCvCubic},
    {"opencv-area", OpenCv, "cv2.INTER_AREA", Area, Centres, taps::openCvArea, {}, kAllFloat32, nullptr, insteadOfArea},
    {"opencv-lanczos4", OpenCv, "cv2.INTER_LANCZOS4", Lanczos, Centres, taps::openCvLanczos, kLanczos4, kOpenCvLanczos},
    {"opencv-linear-exact", OpenCv, "cv2.INTER_LINEAR_EXACT", Bilinear, Centres, taps::centred, kTriangle, kOpenCvExact, nullptr, insteadOfExact},

    {"torch-nearest", Torch, R"(mode="nearest")", Nearest, Origin, taps::torchNearest},
    {"torch-nearest-exact", Torch, R"(mode="nearest-exact")", Nearest, Centres, taps::torchNearest},
    {"torch-bilinear", Torch, R"(mode="bilinear", align_corners=False)", Bilinear, Centres, taps::torchInterpolated, kTriangle},
    {"torch-bilinear-aligned", Torch, R"(mode="bilinear", align_corners=True)", Bilinear, Corners, taps::torchInterpolated, kTriangle},
    {"torch-bicubic", Torch, R"(mode="bicubic", align_corners=False)", Bicubic, Centres, taps::torchInterpolated, kSharpCubic},
    {"torch-bicubic-aligned", Torch, R"(mode="bicubic", align_corners=True)", Bicubic, Corners, taps::torchInterpolated, kSharpCubic},
    {"torch-area", Torch, R"(mode="area")", Area, Centres, taps::torchArea},
    {"torch-bilinear-antialias", Torch, R"(mode="bilinear", antialias=True)", Antialias, Centres, taps::antialiased, kTriangle},
    {"torch-bicubic-antialias", Torch, R"(mode="bicubic", antialias=True)", Antialias, Centres, taps::antialiased, kCatmullRom},

    {"pillow-nearest", Pillow, "Image.NEAREST", Nearest, Centres, taps::pillowNearest},
    {"pillow-box", Pillow, "Image.BOX", Area, Centres, taps::antialiased, kBox, kPillow, pillow13StartsWithColumns},
    {"pillow-bilinear", Pillow, "Image.BILINEAR", Antialias, Centres, taps::antialiased, kTriangle, kPillow, pillow13StartsWithColumns},
    {"pillow-hamming", Pillow, "Image.HAMMING", Antialias, Centres, taps::antialiased, kHamming, kPillow, pillow13StartsWithColumns},
    {"pillow-bicubic", Pillow, "Image.BICUBIC", Antialias, Centres, taps::antialiased, kCatmullRom, kPillow, pillow13StartsWithColumns},
    {"pillow-lanczos", Pillow, "Image.LANCZOS", Antialias, Centres, taps::antialiased, kLanczos3, kPillow, pillow13StartsWithColumns},
    {"pillow12-bilinear", Pillow, "Image.BILINEAR", Antialias, Centres, taps::antialiased, kTriangle, kPillow},
    {"pillow12-bicubic", Pillow, "Image.BICUBIC", Antialias, Centres, taps::antialiased, kCatmullRom, kPillow},
    {"pillow12-lanczos", Pillow, "Image.LANCZOS", Antialias, Centres, taps::antialiased, kLanczos3, kPillow},

    {"torchvision-bilinear", Torchvision, "InterpolationMode.BILINEAR", Antialias, Centres, taps::antialiased, kTriangle, kTorchvision},
    {"torchvision-bicubic", Torchvision, "InterpolationMode.BICUBIC", Antialias, Centres, taps::antialiased, kCatmullRom, kTorchvision},
    {"torchvision-lanczos", Torchvision, "InterpolationMode.LANCZOS", Antialias, Centres, taps::antialiased, kLanczos3, kTorchvision},

    {"onnx-nearest", Onnx, "nearest", Nearest, Centres, taps::onnxNearest},
    {"onnx-linear", Onnx, "linear", Bilinear, Centres, taps::onnxInterpolated, kTriangle},
    {"onnx-cubic", Onnx, "cubic", Bicubic, Centres, taps::onnxInterpolated, kSharpCubic},

    {"tensorflow1-bilinear", TensorFlow, "resize_bilinear", Bilinear, Origin, taps::tensorFlow1, kTriangle},

    {"scipy-linear", Scipy, "order=1", Bilinear, Corners, taps::scipyZoom, kTriangle},
    {"scipy-spline", Scipy, "order=3", Spline, Corners, taps::scipyZoom, kCubicSpline},
    {"skimage-linear", Skimage, "order=1", Antialias, Centres, taps::skimageResize, kTriangle},
};
// clang-format on

} // namespace

std::span<const ResizeSpec> resizeCatalogue() {
    return kCatalogue;
}

std::vector<std::string> resizeNames() {
    std::vector<std::string> names;
    for (const ResizeSpec& spec : kCatalogue)
        names.emplace_back(spec.name);
    return names;
}

const ResizeSpec* findResize(std::string_view name) {
    for (const ResizeSpec& spec : kCatalogue) {
        if (spec.name == name)
            return &spec;
    }
    return nullptr;
}

const ResizeSpec& resizeNamed(std::string_view name) {
    if (const ResizeSpec* spec = findResize(name))
        return *spec;
    refuseChoice(name, resizeNames(), "like");
}

} // namespace warplens
