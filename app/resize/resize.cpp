#include "app/resize/resize.h"

#include "app/resize/opencv_view.h"
#include "app/resize/separable.h"
#include "app/text/numbers.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/parallel.h"
#include "gpu/core/tensor.h"
#include "gpu/core/validate.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

using enum Library;
using enum Filter;
using enum Anchoring;

constexpr auto kTraits = std::to_array<BehaviourTraits>({
    {OpenCv, Nearest, Origin, "cv2.INTER_NEAREST"},
    {OpenCv, Bilinear, Centres, "cv2.INTER_LINEAR"},
    {OpenCv, Bicubic, Centres, "cv2.INTER_CUBIC"},
    {OpenCv, Area, Centres, "cv2.INTER_AREA"},
    {Torch, Nearest, Origin, R"(mode="nearest")"},
    {Torch, Nearest, Centres, R"(mode="nearest-exact")"},
    {Torch, Bilinear, Centres, R"(mode="bilinear", align_corners=False)"},
    {Torch, Bilinear, Corners, R"(mode="bilinear", align_corners=True)"},
    {Torch, Bicubic, Centres, R"(mode="bicubic", align_corners=False)"},
    {Torch, Bicubic, Corners, R"(mode="bicubic", align_corners=True)"},
    {Torch, Area, Centres, R"(mode="area")"},
    {Torch, Antialias, Centres, R"(mode="bilinear", antialias=True)"},
    {Torch, Antialias, Centres, R"(mode="bicubic", antialias=True)"},
    {Pillow, Nearest, Centres, "Image.NEAREST"},
    {Pillow, Antialias, Centres, "Image.BILINEAR"},
    {Pillow, Antialias, Centres, "Image.BICUBIC"},
    {Pillow, Antialias, Centres, "Image.LANCZOS"},
    {Pillow, Antialias, Centres, "Image.BILINEAR"},
    {Pillow, Antialias, Centres, "Image.BICUBIC"},
    {Pillow, Antialias, Centres, "Image.LANCZOS"},
});
static_assert(kTraits.size() == static_cast<std::size_t>(Behaviour::LetterboxPad));

/// cv::resize has no windows, so it makes the whole and the window is taken from that.
void resizeWithOpenCv(const TensorView& source, Filter filter, Size size, const Window& window,
                      const MutableTensorView& output) {
    constexpr std::array kFlags{cv::INTER_NEAREST, cv::INTER_LINEAR, cv::INTER_CUBIC,
                                cv::INTER_AREA};
    // Some of its modes take no more channels than this.
    constexpr Index kGroup = 4;
    // For each value of a row and each row: an index, four weights, and four rows for each thread.
    const Index tableBytes = 4 + 16 + 16 * cpuThreadCount();
    requireMemory(
        static_cast<double>(tableBytes) *
            static_cast<double>(size.width * std::min(kGroup, source.shape.channels) + size.height),
        "size", concat("OpenCV's tables for ", size, " pixels"));
    for (Index first = 0; first < source.shape.channels; first += kGroup) {
        const Index count = std::min(kGroup, source.shape.channels - first);
        const TensorView part = source.channels(first, count);
        const Tensor copy =
            part.hasInterleavedRows() ? Tensor() : Tensor::copyOf(part, Packing::Interleaved);
        Tensor whole(source.type, part.shape.withSize(size), Packing::Interleaved);
        cv::Mat resized = matOver(whole.view());
        cv::resize(matOver(copy.empty() ? part : copy.view()), resized, resized.size(), 0, 0,
                   kFlags[static_cast<int>(filter)]);
        copyValues(whole.view().crop(window), output.channels(first, count));
    }
}

void fillWith(const Fill& fill, const MutableTensorView& output) {
    withPixelType(output.type, [&]<class T>(T) {
        for (Index channel = 0; channel < output.shape.channels; ++channel) {
            const T value = cv::saturate_cast<T>(fillFor(fill, channel));
            for (Index y = 0; y < output.shape.height; ++y) {
                for (Index x = 0; x < output.shape.width; ++x)
                    output.values<T>()[output.offset(0, channel, y, x)] = value;
            }
        }
    });
}

Tensor flippedCopy(const TensorView& before, Flip flip) {
    Tensor copy(before.type, before.shape, before.packing());
    const MutableTensorView& pixels = copy.mutableView();
    const Index height = pixels.shape.height;
    withPixelType(pixels.type, [&]<class T>(T) {
        parallelRows(pixels.shape, [&](Index, Index y) {
            for (Index channel = 0; channel < pixels.shape.channels; ++channel) {
                const T* in = before.values<T>() +
                              before.offset(0, channel, reversesY(flip) ? height - 1 - y : y, 0);
                T* out = pixels.values<T>() + pixels.offset(0, channel, y, 0);
                for (Index x = 0; x < pixels.shape.width; ++x)
                    out[x * pixels.strides.column] =
                        in[(reversesX(flip) ? pixels.shape.width - 1 - x : x) *
                           before.strides.column];
            }
        });
    });
    return copy;
}

} // namespace

const BehaviourTraits& traitsOf(Behaviour behaviour) {
    return kTraits.at(static_cast<std::size_t>(behaviour));
}

std::vector<Behaviour> plainResizes() {
    std::vector<Behaviour> all = choicesOf<Behaviour>();
    all.resize(kTraits.size());
    return all;
}

Box letterboxPlace(Size source, Size output) {
    const double scale = 1 / letterboxMatrix(source, output).m[0];
    const auto scaled = [&](Index length) {
        return std::max<Index>(1, std::llrint(static_cast<double>(length) * scale));
    };
    const Size size{scaled(source.width), scaled(source.height)};
    const Pixel corner{(output.width - size.width) / 2, (output.height - size.height) / 2};
    return {corner.x, corner.y, corner.x + size.width, corner.y + size.height};
}

Affine letterboxMatrix(Size source, Size output) {
    const double shrink =
        std::max(static_cast<double>(source.width) / static_cast<double>(output.width),
                 static_cast<double>(source.height) / static_cast<double>(output.height));
    return turnAboutCentre(0, shrink, output, source);
}

Resize planResize(Behaviour behaviour, Size source, Size output, const std::optional<Box>& crop,
                  const std::optional<Box>& place, Flip flip, const Fill& fill) {
    validateSize(output, "size");
    const Box from = crop.value_or(Box::whole(source));
    if (from.empty() || !source.contains({from.x0, from.y0}) ||
        !source.contains({from.x1 - 1, from.y1 - 1}))
        refuse("crop", formatBox(from), " is not a part of the source, which is ", source);
    const bool boxed = behaviour == Behaviour::LetterboxPad;
    const Box to = place.value_or(boxed ? letterboxPlace(from.size(), output) : Box::whole(output));
    if (to.empty() || std::max({-to.x0, -to.y0, to.x1, to.y1}) > kMaxSide)
        refuse("place", formatBox(to), " is empty, or reaches beyond ", kMaxSide);
    return {{from, to, flip}, boxed ? Behaviour::OpenCvLinear : behaviour, fill};
}

Affine flipMatrix(Flip flip, const Box& frame) {
    const auto along = [](bool reversed, Index start, Index end) {
        return reversed ? std::pair(-1.0, static_cast<double>(start + end - 1))
                        : std::pair(1.0, 0.0);
    };
    const auto [signX, shiftX] = along(reversesX(flip), frame.x0, frame.x1);
    const auto [signY, shiftY] = along(reversesY(flip), frame.y0, frame.y1);
    return {{signX, 0, shiftX, 0, signY, shiftY}};
}

std::string_view flipText(Flip flip) {
    return !reversesY(flip) ? "left to right" : reversesX(flip) ? "both ways" : "top to bottom";
}

Affine outputToSourceOf(const Placement& placement, Anchoring anchoring) {
    const auto& [from, to, flip] = placement;
    const auto along = [&](Index fromStart, Index fromEnd, Index toStart, Index toEnd) {
        const Index less = anchoring == Corners ? 1 : 0;
        const Index steps = toEnd - toStart - less;
        const double scale = steps == 0 ? 0
                                        : static_cast<double>(fromEnd - fromStart - less) /
                                              static_cast<double>(steps);
        // Less a half turns rounding into floor.
        const double shift = anchoring == Centres  ? scale / 2 - 0.5
                             : anchoring == Origin ? -0.5
                                                   : 0;
        return std::pair(scale, static_cast<double>(fromStart) + shift -
                                    scale * static_cast<double>(toStart));
    };
    const auto [scaleX, shiftX] = along(from.x0, from.x1, to.x0, to.x1);
    const auto [scaleY, shiftY] = along(from.y0, from.y1, to.y0, to.y1);
    const Affine plain{{scaleX, 0, shiftX, 0, scaleY, shiftY}};
    return comesFirst(flip) ? flipMatrix(flip, from) * plain : plain * flipMatrix(flip, to);
}

Warp nearestWarp(const Resize& resize, Size output) {
    const BehaviourTraits& traits = traitsOf(resize.behaviour);
    return {outputToSourceOf(resize, traits.anchoring), output,
            traits.filter < Area ? static_cast<Interpolation>(traits.filter)
                                 : Interpolation::Bilinear,
            WarpPadding::Border, resize.fill};
}

void runResize(const TensorView& source, const Resize& resize, const Window& window,
               const MutableTensorView& output) {
    const auto firstFrom = [&](Index edge, Index origin, Index count) {
        return std::min(ceilDiv(std::max<Index>(edge - origin, 0), window.step), count);
    };
    const Box& to = resize.to;
    const Box covered{
        firstFrom(to.x0, window.x, window.width), firstFrom(to.y0, window.y, window.height),
        firstFrom(to.x1, window.x, window.width), firstFrom(to.y1, window.y, window.height)};
    if (covered.size() != window.size())
        fillWith(resize.fill, output);
    if (covered.empty())
        return;
    const Flip first = comesFirst(resize.flip) ? resize.flip : Flip::None;
    const Flip last = comesFirst(resize.flip) ? Flip::None : resize.flip;
    const Window inResized{reversesX(last) ? to.x1 - 1 - window.pixelX(covered.x1 - 1)
                                           : window.pixelX(covered.x0) - to.x0,
                           reversesY(last) ? to.y1 - 1 - window.pixelY(covered.y1 - 1)
                                           : window.pixelY(covered.y0) - to.y0,
                           covered.size().width, covered.size().height, window.step};
    const TensorView from = source.crop(Window::of(resize.from));
    const MutableTensorView into = output.crop(Window::of(covered));
    if (const BehaviourTraits& traits = traitsOf(resize.behaviour); traits.library == OpenCv)
        resizeWithOpenCv(first == Flip::None ? from : flippedCopy(from, first).view(),
                         traits.filter, to.size(), inResized, into);
    else
        resizeSeparably(from, first, resize.behaviour, to.size(), inResized, into);
    if (last != Flip::None)
        copyValues(flippedCopy(into, last).view(), into);
}

} // namespace warplens
