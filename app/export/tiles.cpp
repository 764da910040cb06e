#include "app/export/tiles.h"

#include "app/io/formats/npy.h"
#include "app/io/write.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/parallel.h"

#include <fstream>
#include <set>

namespace warplens {
namespace {

/// All tiles are cut in one launch, unless they need more than this.
constexpr double kMaxBatchBytes = 1e9;

/// Calls `take(first tile, tiles)` for each batch, in order.
template <class Take>
Timing cutTiles(const Job& job, Backend& backend, const Take& take) {
    const Tensor& source = job.source().pixels;
    const SlicePlan& plan = job.sheet()->plan;
    const double tileBytes = bytesOf(source.type(), source.shape().withSize(plan.tileSize()));
    const Index perBatch = std::max<Index>(1, static_cast<Index>(kMaxBatchBytes / tileBytes));
    Timing timing;
    for (Index first = 0; first < plan.count(); first += perBatch) {
        const TileBatch batch{plan, job.sheet()->fill, first,
                              std::min(perBatch, plan.count() - first)};
        Tensor tiles(source.type(), outputShape(source.shape(), batch), source.view().packing(),
                     "tile");
        timing.add(backend.run(source, batch, Window::whole(plan.tileSize()), tiles.mutableView()));
        take(first, tiles);
    }
    return timing;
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

std::vector<std::string> tileNames(const std::string& stem, const Job& job) {
    const Tensor& source = job.source().pixels;
    const SlicePlan& plan = job.sheet()->plan;
    const std::string extension =
        losslessExtension(source.type(), source.shape().withSize(plan.tileSize()));
    std::vector<std::string> names;
    for (Index tile = 0; tile < plan.count(); ++tile)
        names.push_back(tileFileName(stem, plan.box(tile), extension));
    return names;
}

void writeManifest(const Path& path, const Document& document,
                   const std::vector<std::string>& names) {
    Json manifest{{"format", "warplens-tiles"},
                  {"version", kManifestVersion},
                  {"source", document.source.path.filename().string()}};
    manifest.update(describePlan(document.slice, document.source.image->pixels.size()));
    manifest["files"] = names;
    AtomicFile file(path, Overwrite::Refuse);
    file.write(formatJson(manifest));
    file.commit(false);
}

/// The tiles that an earlier export of this source left in the folder, and this one does not make.
std::vector<Path> outdatedTiles(const Path& folder, const Document& document,
                                const std::vector<std::string>& names) {
    const Json manifest = Json::parse(std::ifstream(folder / kManifestName), nullptr, false);
    if (!manifest.is_object() ||
        manifest.value("source", Json()) != document.source.path.filename().string())
        return {};
    const std::set<std::string_view> current(names.begin(), names.end());
    std::vector<Path> outdated;
    for (const Json& entry : manifest.value("files", Json::array())) {
        const std::string name = entry.is_string() ? entry.get<std::string>() : "";
        if (name.starts_with(document.source.stem() + '_') && name.find('/') == std::string::npos &&
            !current.contains(name))
            outdated.push_back(folder / name);
    }
    return outdated;
}

} // namespace

Json describePlan(const SliceSettings& settings, Size source) {
    const SlicePlan plan = settings.plan(source);
    const TileParameters parameters = settings.parameters(source);
    Json tiles = Json::array();
    for (Index tile = 0; tile < plan.count(); ++tile)
        tiles.push_back(toJson(plan.box(tile)));
    return {{"source_size", toJson(source)},
            {"tile_size", toJson(plan.tileSize())},
            {"overlap", {parameters.overlapX, parameters.overlapY}},
            {"order", nameOf(plan.order)},
            {"fill", settings.pad ? Json(settings.fill) : Json()},
            {"tiles", std::move(tiles)}};
}

Timing exportTileBatch(const Job& job, Backend& backend, const Destination& destination,
                       const Progress& progress) {
    const Image& source = job.source();
    const Index items = source.pixels.shape().batch;
    const SlicePlan& plan = job.sheet()->plan;
    AtomicFile file(destination.path, destination.overwrite);
    requireDiskSpace(std::filesystem::absolute(destination.path).parent_path(), destination.path,
                     bytesOf(source.pixels.type(), job.outputShape()));
    Dimensions dimensions =
        dimensionsOf(source.pixels.shape().withSize(plan.tileSize()), source.layout);
    dimensions.insert(dimensions.begin(), plan.count());
    writeNpyHeader(file, source.storedType, dimensions);
    const Timing timing = cutTiles(job, backend, [&](Index first, const Tensor& tiles) {
        for (Index i = 0; i < tiles.shape().batch / items; ++i) {
            progress(shareOf(first + i, plan));
            writeNpyValues(file, source.storedType, tiles.view().items(i * items, items),
                           packingOf(source.layout));
        }
    });
    file.commit();
    return timing;
}

Timing exportTileFolder(const Document& document, Backend& backend, const Destination& destination,
                        const Progress& progress) {
    const Job job(document);
    const Index items = job.outputShape().batch;
    const std::vector<std::string> names = tileNames(document.source.stem(), job);
    AtomicFolder folder(destination.path);
    if (std::filesystem::exists(destination.path)) {
        requireWritable(destination.path / kManifestName, destination.overwrite);
        for (const std::string& name : names)
            requireWritable(destination.path / name, destination.overwrite);
    }

    const Index perRound = Index{4} * cpuThreadCount();
    const Timing timing = cutTiles(job, backend, [&](Index first, const Tensor& tiles) {
        const Index count = tiles.shape().batch / items;
        for (Index done = 0; done < count; done += perRound) {
            progress(shareOf(first + done, job.sheet()->plan));
            parallelFor(std::min(perRound, count - done), 1, [&](Index offset, Index) {
                const Image tile =
                    job.source().withPixels(tiles.items((done + offset) * items, items));
                AtomicFile file(folder.staging() / names[first + done + offset], Overwrite::Refuse);
                writeImage(file, tile);
                file.commit(false);
            });
        }
    });
    writeManifest(folder.staging() / kManifestName, document, names);
    progress(1);
    const std::vector<Path> outdated = outdatedTiles(destination.path, document, names);
    folder.commit(kManifestName);
    std::error_code alreadyGone;
    for (const Path& tile : outdated)
        std::filesystem::remove(tile, alreadyGone);
    return timing;
}

} // namespace warplens
