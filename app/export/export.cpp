#include "app/export/export.h"

#include "app/document/moved_values.h"
#include "app/engine/bands.h"
#include "app/engine/sweep.h"
#include "app/export/result_image.h"
#include "app/export/tiles.h"
#include "app/io/formats/npy.h"
#include "app/io/meaning.h"
#include "app/io/write.h"

#include <limits>

namespace warplens {
namespace {

/// The rest is the encoder's, which cannot report.
constexpr double kComputingShare = 0.8;

void finish(AtomicFile& file, const Image& image, const Progress& progress) {
    progress(kComputingShare);
    writeImage(file, image);
    // The last chance to cancel.
    progress(1);
    file.commit();
}

/// Calls `evaluate(band, item)` for the whole output, and adds up its timings.
template <class Evaluate>
Timing evaluateInBands(const Job& job, const Backend& backend, const Progress& progress,
                       const Evaluate& evaluate) {
    const Shape& shape = job.outputShape();
    const Index rows = bandRows(job, &backend);
    Timing timing;
    for (Index item = 0; item < shape.batch; ++item) {
        for (Index top = 0; top < shape.height; top += rows) {
            progress(kComputingShare * shareOf(item, top, shape));
            timing.add(evaluate(bandAt(top, rows, shape.size()), item));
        }
    }
    return timing;
}

Timing exportImage(const Job& job, Backend& backend, const Destination& destination,
                   const Progress& progress) {
    const Shape& shape = job.outputShape();
    const PixelType type = job.outputType();
    requireFormatFits(destination.path, destination.scaling ? PixelType::U8 : type, shape);
    AtomicFile file(destination.path, destination.overwrite);

    Image image;
    Timing timing;
    if (const std::optional<ValueMover> mover = ValueMover::ifNeeded(job)) {
        const StoredArray values = mover->allocate(shape.batch, shape.size());
        timing = evaluateInBands(job, backend, progress, [&](const Region& band, Index item) {
            return mover->moveInto(backend, band, item, values, item, band.y);
        });
        image = mover->toImage(values);
    } else {
        image = resultImage(job, Tensor(type, shape,
                                        job.outputLayout() == job.source().layout
                                            ? job.source().pixels.view().packing()
                                            : packingOf(job.outputLayout())));
        timing = evaluateInBands(job, backend, progress, [&](const Region& band, Index item) {
            const MutableTensorView rows = image.pixels.mutableView().items(item, 1).crop(band);
            return job.evaluateInto(backend, band, item, rows).timing;
        });
    }
    image.facts.georeference = resultGeoreference(job);
    image.facts.mask = formatByExtension(destination.path) == FileFormat::Tiff
                           ? validityMask(job, Region::whole(shape.size()))
                           : nullptr;
    finish(file, destination.scaling ? scaledToBytes(image, *destination.scaling) : image,
           progress);
    return timing;
}

} // namespace

Job jobExportedTo(const Document& document, const Path& path) {
    Job job(document);
    if (!job.sheet() || formatByExtension(path) != FileFormat::Npy)
        return job;
    Pipeline padded = job.pipeline();
    padded[job.steps().back().stage].as<stage::Slice>()->pad = true;
    return {document.source.image, padded};
}

std::string suggestedOutputName(const Document& document) {
    const Job job(document);
    const std::string stem = document.source.stem();
    if (job.sheet())
        return stem + "_tiles";
    const Image& source = job.source();
    const Shape& shape = job.outputShape();
    const bool isTensor =
        job.outputLayout() != imageFileLayout(shape) && job.outputLayout() != source.layout;
    const bool isAsSource = job.storedOutputType() == source.storedType &&
                            shape == source.pixels.shape().withSize(shape.size());
    const bool wantsArray = (source.facts.isArray && !firstOn<stage::Yuv>(job.pipeline())) ||
                            isTensor ||
                            (!isAsSource && !job.storedOutputType().isComputedAsStored());
    const std::string extension = wantsArray   ? ".npy"
                                  : isAsSource ? losslessExtension(source, shape.size())
                                               : losslessExtension(job.outputType(), shape);
    const char* what = job.changesValues()                      ? "_output"
                       : firstOn<stage::Sample>(job.pipeline()) ? "_sampled"
                                                                : "_warped";
    return stem + what + extension;
}

Timing exportResult(const Document& document, Backend& backend, const Destination& destination,
                    const Progress& progress) {
    const Job job = jobExportedTo(document, destination.path);
    if (!job.sheet())
        return exportImage(job, backend, destination, progress);
    if (destination.scaling)
        refuse("scale", "tiles keep the source's values; convert the source first");
    const std::optional<FileFormat> format = formatByExtension(destination.path);
    if (format == FileFormat::Npy)
        return exportTileBatch(job, backend, destination, progress);
    if (format)
        refuse(destination.path.string(), "tiles go to a folder, or to one .npy file");
    return exportTileFolder(job, document.source, backend, destination, progress);
}

std::vector<std::string> meaningLostInExport(const Job& job, const Path& path) {
    const std::optional<FileFormat> format = formatByExtension(path);
    if (!format)
        return {};
    const Image& source = job.source();
    Image like = onlyMovesValues(job) ? source : source.withPixels(source.pixels);
    if (job.changesValues())
        like = resultImage(job, Tensor(job.outputType(), Shape{1, job.outputShape().channels, 1, 1},
                                       Packing::Interleaved));
    like.facts.mask = source.facts.mask;
    if (!job.sheet())
        like.facts.georeference = resultGeoreference(job);
    return meaningLostIn(*format, like);
}

void exportHeatmap(const Comparison& comparison, Backends& backends, HeatmapMode mode,
                   const Destination& destination, const Progress& progress) {
    requireFormatFits(destination.path, PixelType::U8,
                      Shape{1, 3}.withSize(comparison.job().outputShape().size()));
    AtomicFile file(destination.path, destination.overwrite);
    const Sweep all = sweep(comparison, backends, {.mapCells = std::numeric_limits<Index>::max()},
                            stageOf(progress, 0, kComputingShare));
    const double scale = std::max(all.verdict.statistics.maxError, comparison.leastHeatmapScale());
    finish(file, toImage(renderHeatmap(all.map, mode, scale)), progress);
}

void exportGrid(const GridGenerator& grid, const Destination& destination,
                const Progress& progress) {
    if (formatByExtension(destination.path) != FileFormat::Npy)
        refuse(destination.path.string(), "a grid's name must end in .npy");
    const Shape shape = Shape{grid.batch(), 2}.withSize(grid.size());
    const StoredType type = StoredType::of(PixelType::F32);
    AtomicFile file(destination.path, destination.overwrite);
    writeNpyHeader(file, type, dimensionsOf(shape, Layout::NHWC));
    const Index rows = cpuBandRows(shape);
    for (Index item = 0; item < shape.batch; ++item) {
        for (Index top = 0; top < shape.height; top += rows) {
            progress(shareOf(item, top, shape));
            writeNpyValues(file, type, grid.generate(bandAt(top, rows, shape.size()), item).view(),
                           Packing::Interleaved);
        }
    }
    file.commit();
}

} // namespace warplens
