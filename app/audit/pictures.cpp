#include "app/audit/pictures.h"

#include "app/document/recipe_grid.h"
#include "app/explain/explain.h"

namespace warplens::audit {
namespace {

/// Calls `put(channel, y, x, level)` with levels from 0 to 255.
template <class Put>
void drawNoise(Size size, Index channels, Index item, Contrast contrast, const Put& put) {
    // A large picture repeats a part, mirrored, as making the noise would cost more than the rest.
    constexpr Index kLongestSide = 701;
    const Pixel shift{5 * item, 3 * item};
    const Size part{std::min(size.width, kLongestSide) + shift.x,
                    std::min(size.height, kLongestSide) + shift.y};
    const Image noise = explain::makeProbeImage(part, channels);
    const TensorView view = noise.pixels.view();
    const auto folded = [](Index at) {
        return std::abs((at + kLongestSide - 1) % (2 * kLongestSide - 2) - kLongestSide + 1);
    };
    for (Index y = 0; y < size.height; ++y) {
        for (Index x = 0; x < size.width; ++x) {
            const std::uint8_t* pixel = view.values<std::uint8_t>() +
                                        view.offset(0, 0, folded(y) + shift.y, folded(x) + shift.x);
            for (Index channel = 0; channel < channels; ++channel) {
                const int level = pixel[channel];
                put(channel, y, x,
                    contrast == Contrast::Usual ? level
                                                : std::clamp(128 + 5 * (level - 128), 0, 255));
            }
        }
    }
}

/// Where a component of a pixel lies among the frame's samples.
Index placeInFrame(YuvFormat format, Size size, Index component, Index y, Index x) {
    if (!halvesRows(format)) {
        const Index luma = format == YuvFormat::Yuyv ? 0 : 1;
        return 2 * y * size.width +
               (component == 0 ? 2 * x + luma : x / 2 * 4 + 1 - luma + 2 * (component - 1));
    }
    if (component == 0)
        return y * size.width + x;
    if (format == YuvFormat::I420)
        return size.area() + (component - 1) * size.area() / 4 + y / 2 * size.width / 2 + x / 2;
    return size.area() + y / 2 * size.width + x / 2 * 2 +
           ((component == 1) == (format == YuvFormat::Nv21));
}

Tensor makeFrames(YuvFormat format, Size size, Index items, Contrast contrast) {
    const bool isDeep = format == YuvFormat::P010;
    Tensor frames(isDeep ? PixelType::U16 : PixelType::U8,
                  halvesRows(format) ? Shape{items, 1, size.height * 3 / 2, size.width}
                                     : Shape{items, 2, size.height, size.width},
                  Packing::Interleaved);
    for (Index item = 0; item < items; ++item) {
        const MutableTensorView frame = frames.mutableView().items(item, 1);
        drawNoise(size, 3, item, contrast, [&](Index component, Index y, Index x, int level) {
            // The usual frame stays mostly within RGB's gamut, as a camera's does.
            const int sample =
                component == 0 ? 16 + level * 219 / 255
                               : 128 + (level - 128) * (contrast == Contrast::Usual ? 100 : 223) /
                                           255 * (component == 1 ? 1 : -1);
            const Index place = placeInFrame(format, size, component, y, x);
            if (isDeep)
                frame.values<std::uint16_t>()[place] = static_cast<std::uint16_t>(sample << 8);
            else
                frame.values<std::uint8_t>()[place] = static_cast<std::uint8_t>(sample);
        });
    }
    return frames;
}

template <class PointAt>
Tensor gridOf(Size size, Index items, const PointAt& pointAt) {
    Tensor points(PixelType::F32, Shape{items, 2}.withSize(size), Packing::Interleaved);
    float* next = points.mutableView().values<float>();
    for (Index i = 0; i < items * size.area(); ++i) {
        const Point point =
            pointAt(i / size.area(), Pixel{i % size.width, i / size.width % size.height});
        *next++ = static_cast<float>(point.x);
        *next++ = static_cast<float>(point.y);
    }
    return points;
}

} // namespace

SourceKind SourceKind::of(const Task& task) {
    const Image& source = *task.source();
    const PixelType type = source.pixels.type();
    const ValueRange own =
        source.range.highest > source.range.lowest ? source.range : ValueRange{0, 1};
    return {type, source.pixels.shape().channels, source.layout,
            type == PixelType::U8    ? ValueRange{0, 255}
            : type == PixelType::U16 ? ValueRange{0, 65535}
                                     : own,
            task.outline().yuv ? std::optional(task.outline().yuv->format) : std::nullopt};
}

SharedImage makePicture(const SourceKind& kind, Size size, Index items, Contrast contrast) {
    if (kind.yuv)
        return std::make_shared<const Image>(
            Image::of(makeFrames(*kind.yuv, size, items, contrast)));
    Tensor pixels(kind.type, Shape{items, kind.channels}.withSize(size), packingOf(kind.layout));
    const MutableTensorView view = pixels.mutableView();
    const double step = (kind.range.highest - kind.range.lowest) / 255;
    withSampledType(kind.type, [&](auto zero) {
        using Value = decltype(zero);
        for (Index item = 0; item < items; ++item)
            drawNoise(size, kind.channels, item, contrast,
                      [&](Index channel, Index y, Index x, int level) {
                          view.values<Value>()[view.offset(item, channel, y, x)] =
                              static_cast<Value>(kind.range.lowest + step * level);
                      });
    });
    Image image = Image::of(pixels);
    const bool isPlanar = packingOf(kind.layout) == Packing::Planar;
    image.layout = items == 1 || rankOf(kind.layout) == 4  ? kind.layout
                   : isPlanar && kind.layout != Layout::HW ? Layout::NCHW
                                                           : Layout::NHWC;
    return std::make_shared<const Image>(std::move(image));
}

stage::Sample withPoints(stage::Sample sample, const Tensor& points) {
    sample.units = GridUnits::Normalized;
    setRecipe(sample, {.base = GridBase::File,
                       .file = {"grid.npy", {}, std::make_shared<const Image>(Image::of(points))}});
    return sample;
}

stage::Sample withBentGrid(stage::Sample sample, Size output, Index items) {
    const Affine toNormalized = pixelsToNormalized(output, false);
    return withPoints(
        std::move(sample), gridOf(output, items, [&](Index item, Pixel pixel) {
            const Point at =
                toNormalized({static_cast<double>(pixel.x), static_cast<double>(pixel.y)});
            const Point turned = Affine::rotation(17 + 9 * static_cast<double>(item))(at);
            const auto exact = [](double value) { return std::round(value * 1024) / 1024; };
            return Point{exact(1.21 * turned.x + 0.05 * std::sin(4 * at.y) + 0.031),
                         exact(1.13 * turned.y + 0.05 * std::sin(5 * at.x) - 0.047)};
        }));
}

stage::Sample withTiedGrid(stage::Sample sample, Size source) {
    constexpr Index kBeyond = 2;
    const Affine toNormalized = pixelsToNormalized(source, sample.options.alignCorners);
    return withPoints(std::move(sample),
                      gridOf({source.width + 2 * kBeyond, source.height + 2 * kBeyond}, 1,
                             [&](Index, Pixel pixel) {
                                 return toNormalized(
                                     {static_cast<double>(pixel.x - kBeyond) + 0.5,
                                      static_cast<double>(pixel.y - kBeyond) + 0.5});
                             }));
}

} // namespace warplens::audit
