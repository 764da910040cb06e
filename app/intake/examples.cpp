#include "app/intake/examples.h"

#include "app/document/pipeline_file.h"
#include "app/document/starter.h"
#include "app/document/stored_numbers.h"
#include "app/io/samples.h"
#include "app/io/write.h"
#include "app/text/format.h"

#include <opencv2/imgproc.hpp>

namespace warplens {
namespace {

constexpr std::string_view kFaultyLetterbox =
    R"(// A letterbox with two common faults. Mend them, save, and watch the verdict.
#include <algorithm>
#include <cstdint>

__global__ void kernel(const uint8_t* src, int src_w, int src_h,
                       float* dst, int dst_w, int dst_h, int4 box) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= dst_w || y >= dst_h) return;
    int bx = x - box.x, by = y - box.y;
    bool inside = bx >= 0 && by >= 0 && bx < box.z && by < box.w;

    float sx = bx * (float)src_w / box.z;
    float sy = by * (float)src_h / box.w;
    sx = fminf(fmaxf(sx, 0), src_w - 1);
    sy = fminf(fmaxf(sy, 0), src_h - 1);
    int x0 = sx, x1 = min(x0 + 1, src_w - 1);
    int y0 = sy, y1 = min(y0 + 1, src_h - 1);
    for (int c = 0; c < 3; ++c) {
        float value = 128;
        if (inside) {
            auto row = [&](int r) {
                const uint8_t* p = src + r * src_w * 3 + c;
                return p[3 * x0] + (sx - x0) * (p[3 * x1] - p[3 * x0]);
            };
            float top = row(y0);
            value = top + (sy - y0) * (row(y1) - top);
        }
        dst[(c * dst_h + y) * dst_w + x] = value / 255;
    }
}

void letterbox(const uint8_t* src, int src_w, int src_h, float* dst, int dst_w, int dst_h) {
    double r = std::min(dst_w / (double)src_w, dst_h / (double)src_h);
    int w = rint(src_w * r), h = rint(src_h * r);
    kernel<<<dim3((dst_w + 15) / 16, (dst_h + 15) / 16), dim3(16, 16)>>>(
        src, src_w, src_h, dst, dst_w, dst_h, make_int4((dst_w - w) / 2, (dst_h - h) / 2, w, h));
}
)";

cv::Mat matOver(const Tensor& pixels) {
    const Shape& shape = pixels.shape();
    return {static_cast<int>(shape.height), static_cast<int>(shape.width),
            CV_8UC(static_cast<int>(shape.channels)), const_cast<std::byte*>(pixels.view().data)};
}

InputFile keptAs(const Path& path, const Tensor& pixels) {
    std::filesystem::create_directories(path.parent_path());
    writeImage(path, Image::of(pixels), Overwrite::Allow);
    return {path};
}

Path freshKernelIn(const Path& folder) {
    for (int number = 1;; ++number) {
        Path path = folder / fmt::format("kernel-{}", number) / "letterbox.cu";
        std::error_code missing;
        if (const auto size = std::filesystem::file_size(path, missing); !missing) {
            if (size == kFaultyLetterbox.size() &&
                readTextFile(path, std::ssize(kFaultyLetterbox)) == kFaultyLetterbox)
                return path;
            continue;
        }
        std::filesystem::create_directories(path.parent_path());
        AtomicFile file(path, Overwrite::Refuse);
        file.write(kFaultyLetterbox);
        file.commit();
        return path;
    }
}

/// OpenCV encodes with BT.601's matrix.
Tensor asI420(const Tensor& picture) {
    const Size size = picture.size();
    Tensor frame(PixelType::U8, {1, 1, size.height * 3 / 2, size.width}, Packing::Interleaved);
    cv::cvtColor(matOver(picture), matOver(frame), cv::COLOR_RGB2YUV_I420);
    return frame;
}

/// As tiled inference does it, with no margin.
Tensor doubledTileByTile(const Tensor& picture) {
    constexpr int kTile = 64;
    const cv::Mat whole = matOver(picture);
    Tensor doubled(PixelType::U8,
                   picture.shape().withSize({2 * picture.size().width, 2 * picture.size().height}),
                   Packing::Interleaved);
    for (int y = 0; y < whole.rows; y += kTile) {
        for (int x = 0; x < whole.cols; x += kTile)
            cv::resize(whole({x, y, kTile, kTile}),
                       matOver(doubled)({2 * x, 2 * y, 2 * kTile, 2 * kTile}),
                       {2 * kTile, 2 * kTile});
    }
    return doubled;
}

} // namespace

std::span<const ExampleText> examples() {
    using enum Example;
    static constexpr auto kAll = std::to_array<ExampleText>(
        {{HalfPixel, "half-pixel", "A half-pixel kernel",
          "A CUDA letterbox that you can edit and mend"},
         {AlignCorners, "align-corners", "align_corners",
          "One grid, read with True and with False"},
         {Padding, "padding", "Padding", "A warp that repeats its edge in place of a fill"},
         {YuvMatrix, "yuv-matrix", "The wrong YUV matrix",
          "A BT.601 frame that is decoded as BT.709"},
         {TileSeams, "tile-seams", "Tile seams", "A picture that was enlarged tile by tile"}});
    return kAll;
}

Document makeExample(Example example, const Path& folder) {
    const Image chart = makeSample(Sample::Chart);
    Document document{{pathOf(Sample::Chart)}};
    Side& faulty = document.sides[1] = {};
    switch (example) {
    case Example::AlignCorners:
        document.pipeline = {starterStage({stage::Sample{}}, factsOf(chart).format)};
        faulty.overrides.alignCorners = true;
        break;
    case Example::Padding:
        document.pipeline = {starterStage({stage::Warp{}}, factsOf(chart).format)};
        faulty.overrides.warpPadding = WarpPadding::Border;
        break;
    case Example::HalfPixel:
        document.pipeline = pipelineFrom("yolo 416x416");
        faulty.setCode({.files = {freshKernelIn(folder)}});
        break;
    case Example::YuvMatrix:
        document.source = keptAs(folder / "yuv-matrix/frame.npy", asI420(chart.pixels));
        document.pipeline = pipelineFrom("yuv i420 | yolo 640x640");
        faulty.pipeline = pipelineFrom("yuv i420 matrix=bt709 | yolo 640x640");
        break;
    case Example::TileSeams:
        document.pipeline = pipelineFrom("resize scale=2");
        faulty.setFile(keptAs(folder / "tile-seams/stitched.png", doubledTileByTile(chart.pixels)));
        break;
    }
    return document;
}

} // namespace warplens
