#include "ui/model/thumbnails.h"

#include "app/engine/probe.h"
#include "app/io/read.h"
#include "app/io/samples.h"

namespace warplens::ui {
namespace {

constexpr std::uintmax_t kMostThumbnailBytes = 32'000'000;
constexpr Index kMostThumbnailPixels = 25'000'000;

/// Finer than the thumbnail, so that smoothing hides the aliasing.
Region samplesForThumbnail(Size size, int side) {
    const Index step = ceilDiv(std::max(size.width, size.height), Index{3} * side);
    return {0, 0, ceilDiv(size.width, step), ceilDiv(size.height, step), step};
}

QImage shrunkTo(const Picture& picture, int side) {
    const QImage image(reinterpret_cast<const uchar*>(picture.colours.data()),
                       static_cast<int>(picture.region.width),
                       static_cast<int>(picture.region.height), QImage::Format_RGB32);
    const bool enlarges = std::max(image.width(), image.height()) < side;
    // A copy, as scaling to the same size would share the picture's memory.
    return image
        .scaled(side, side, Qt::KeepAspectRatio,
                enlarges ? Qt::FastTransformation : Qt::SmoothTransformation)
        .copy();
}

} // namespace

QImage thumbnailOf(const Path& file, int side) {
    try {
        std::error_code missing;
        if (isStandIn(file) ||
            (!isBuiltIn(file) && (std::filesystem::file_size(file, missing) > kMostThumbnailBytes ||
                                  readImageSize(file).area() > kMostThumbnailPixels)))
            return {};
        const SharedImage image = InputFile::load(file).image;
        const Region region = samplesForThumbnail(image->pixels.size(), side);
        const TensorView whole = image->pixels.view();
        return shrunkTo(
            render(Tensor::copyOf(whole.items(0, 1).crop(region), whole.packing()), region,
                   {{}, defaultRange(*image), usualStyle(*image, whole.shape.channels)}),
            side);
    } catch (const Error&) {
        return {}; // opening the file says why
    }
}

QImage thumbnailOf(const Job& job, Backend& backend, int side) {
    if (job.firstStepOfRegions() > 0 && job.source().pixels.size().area() > kMostThumbnailPixels)
        return {};
    const Region region = samplesForThumbnail(job.outputShape().size(), side);
    return shrunkTo(render(job.evaluate(backend, region, 0).values, region,
                           displayAfter(job, {{}, defaultRange(job.source())})),
                    side);
}

} // namespace warplens::ui
