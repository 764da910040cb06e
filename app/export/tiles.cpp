#include "app/export/tiles.h"

#include "app/document/moved_values.h"
#include "app/export/result_image.h"
#include "app/export/tile_manifest.h"
#include "app/io/formats/npy.h"
#include "gpu/backend/run_steps.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/parallel.h"

#include <cmath>

namespace warplens {
namespace {

/// All tiles are cut in one launch, unless they need more than this.
constexpr double kMaxBatchBytes = 1e9;

/// Gives tile number `tile` as an image. Any thread may call it.
using TileMaker = std::function<Image(Index tile)>;
/// Takes the tiles from `first` up to `end`.
using TileTaker = std::function<void(Index first, Index end, const TileMaker&)>;

/// As many as keep the threads busy between two reports of progress.
Index tilesPerRound() {
    return Index{4} * cpuThreadCount();
}

Region cellOnSheet(const SlicePlan& plan, Index tile) {
    const auto [column, row] = plan.cell(tile);
    const auto [width, height] = plan.tileSize();
    return {column * width, row * height, width, height};
}

Index tilesPerBatch(const Job& job) {
    const Shape tile = job.outputShape().withSize(job.sheet()->plan.tileSize());
    const double bytes = bytesOf(PixelType::U8, tile) *
                         std::max<double>(job.storedOutputType().bytes,
                                          static_cast<double>(bytesPerValue(job.outputType())));
    return std::max<Index>(1, static_cast<Index>(kMaxBatchBytes / bytes));
}

Timing cutPixelTiles(const Job& job, Backend& backend, const TileTaker& take) {
    Tensor source = job.source().pixels;
    if (job.steps().size() > 1) {
        const Job before = job.upToStep(job.steps().size() - 1);
        source = runProgram(backend, source, before.program());
    }
    const Index items = source.shape().batch;
    const SlicePlan& plan = job.sheet()->plan;
    const Index perBatch = tilesPerBatch(job);
    Timing timing;
    for (Index first = 0; first < plan.count(); first += perBatch) {
        const Index end = std::min(first + perBatch, plan.count());
        const TileBatch batch{plan, job.sheet()->fill, first, end - first};
        Tensor tiles(source.type(), outputShape(source.shape(), batch), source.view().packing(),
                     "tile");
        timing.add(backend.run(source, batch, Region::whole(plan.tileSize()), tiles.mutableView()));
        for (Index next = first; next < end; next += tilesPerRound())
            take(next, std::min(next + tilesPerRound(), end), [&](Index tile) {
                return resultImage(job, tiles.items((tile - first) * items, items));
            });
    }
    return timing;
}

Timing cutStoredTiles(const Job& job, const ValueMover& mover, Backend& backend,
                      const TileTaker& take) {
    const Index items = job.outputShape().batch;
    const SlicePlan& plan = job.sheet()->plan;
    const Size size = plan.tileSize();
    const Index perRound = std::min(tilesPerRound(), tilesPerBatch(job));
    Timing timing;
    for (Index first = 0; first < plan.count(); first += perRound) {
        const Index end = std::min(first + perRound, plan.count());
        std::vector<StoredArray> tiles;
        for (Index tile = first; tile < end; ++tile) {
            const Region cell = cellOnSheet(plan, tile);
            tiles.push_back(mover.allocate(items, size));
            for (Index item = 0; item < items; ++item)
                timing.add(mover.moveInto(backend, cell, item, tiles.back(), item, 0));
        }
        take(first, end, [&](Index tile) { return mover.toImage(tiles[tile - first]); });
    }
    return timing;
}

/// Hands over all the tiles in order, a round at a time.
Timing cutTiles(const Job& job, Backend& backend, const TileTaker& take) {
    const std::optional<ValueMover> mover = ValueMover::ifNeeded(job);
    return mover ? cutStoredTiles(job, *mover, backend, take) : cutPixelTiles(job, backend, take);
}

double shareOf(Index tile, const SlicePlan& plan) {
    return static_cast<double>(tile) / static_cast<double>(plan.count());
}

/// Says so at once, rather than after filling the disk.
void requireDiskSpace(const Path& folder, const Path& name, double bytes) {
    std::error_code unknown;
    const auto available = static_cast<double>(std::filesystem::space(folder, unknown).available);
    if (!unknown && bytes > available)
        refuse(name.string(), "the tiles hold ", describeBytes(bytes), ", and the disk has ",
               describeBytes(available), " free");
}

/// JSON has no NaN, and null already means that nothing is padded.
Json describeFill(const Fill& fill) {
    Json values = Json::array();
    for (const double value : fill)
        values.push_back(std::isnan(value) ? Json("nan") : Json(value));
    return values;
}

} // namespace

const stage::Slice& sliceOf(const Job& job) {
    return *job.pipeline()[job.steps().back().stage].as<stage::Slice>();
}

Json describePlanSettings(const stage::Slice& slice, Size source, const Fill& usualFill) {
    const SlicePlan plan = slice.plan(source);
    const TileParameters parameters = slice.parameters(source);
    return {{"source_size", toJson(source)},
            {"tile_size", toJson(plan.tileSize())},
            {"overlap", {parameters.overlapX, parameters.overlapY}},
            {"order", nameOf(plan.order)},
            {"fill", slice.pad ? describeFill(slice.fill.value_or(usualFill)) : Json()}};
}

Timing exportTileBatch(const Job& job, Backend& backend, const Destination& destination,
                       const Progress& progress) {
    const SlicePlan& plan = job.sheet()->plan;
    AtomicFile file(destination.path, destination.overwrite);
    requireDiskSpace(std::filesystem::absolute(destination.path).parent_path(), destination.path,
                     bytesOf(PixelType::U8, job.outputShape()) * job.storedOutputType().bytes);
    Dimensions dimensions =
        dimensionsOf(job.outputShape().withSize(plan.tileSize()), job.outputLayout());
    dimensions.insert(dimensions.begin(), plan.count());
    writeNpyHeader(file, job.storedOutputType(), dimensions);
    const Timing timing =
        cutTiles(job, backend, [&](Index first, Index end, const TileMaker& make) {
            for (Index tile = first; tile < end; ++tile) {
                progress(shareOf(tile, plan));
                writeNpyValues(file, make(tile));
            }
        });
    file.commit();
    return timing;
}

Timing exportTileFolder(const Job& job, const InputFile& source, Backend& backend,
                        const Destination& destination, const Progress& progress) {
    const SlicePlan& plan = job.sheet()->plan;
    const Image like =
        job.changesValues() || job.storedOutputType() != job.source().storedType
            ? resultImage(job, Tensor(job.outputType(), job.outputShape().withSize({1, 1}),
                                      Packing::Interleaved))
            : job.source();
    const TileFiles files{source.stem(), losslessExtension(like, plan.tileSize()), plan};
    const SharedGeoreference georeference = resultGeoreference(job);
    AtomicFolder folder(destination.path);
    if (std::filesystem::exists(destination.path)) {
        requireWritable(destination.path / kManifestName, destination.overwrite);
        for (Index tile = 0; tile < plan.count(); ++tile)
            requireWritable(destination.path / files.name(tile), destination.overwrite);
    }
    const EarlierTiles earlier(destination.path / kManifestName, source.path);

    std::vector<Index> bytes(plan.count());
    const Timing timing =
        cutTiles(job, backend, [&](Index first, Index end, const TileMaker& make) {
            progress(shareOf(first, plan));
            parallelFor(end - first, 1, [&](Index offset, Index) {
                const Index tile = first + offset;
                const Box box = plan.box(tile);
                Image image = make(tile);
                image.facts.mask = validityMask(job, cellOnSheet(plan, tile));
                image.facts.georeference = shifted(georeference, {box.x0, box.y0});
                AtomicFile file(folder.staging() / files.name(tile), Overwrite::Refuse);
                writeImage(file, image);
                file.commit(false);
                bytes[tile] = static_cast<Index>(std::filesystem::file_size(file.path()));
            });
        });
    AtomicFile manifest(folder.staging() / kManifestName, Overwrite::Refuse);
    writeManifest(manifest, source.path,
                  describePlanSettings(sliceOf(job), plan.imageSize(), job.sheet()->fill), files,
                  bytes);
    manifest.commit(false);
    progress(1);
    folder.commit(kManifestName);
    earlier.removeOutdated(files);
    return timing;
}

} // namespace warplens
