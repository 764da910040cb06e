#include "app/dataset/cut_label.h"
#include "app/dataset/export_set.h"
#include "app/dataset/folder_listing.h"
#include "app/dataset/output_folder.h"
#include "app/io/formats/formats.h"
#include "app/io/read.h"
#include "app/io/write.h"
#include "app/text/numbers.h"
#include "gpu/core/parallel.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

namespace warplens::dataset {
namespace {

namespace fs = std::filesystem;

/// With the tile's place and its extension, a name then fits every file system's 255 bytes.
constexpr std::size_t kLongestStem = 180;
/// Images are decoded side by side only while they hold fewer pixels than this together.
constexpr Index kMostPixelsAtOnce = 400'000'000;

/// FNV-1a with a final mix. It is part of the format: shards and later versions must agree on it.
std::uint64_t hashOf(std::string_view bytes, std::uint64_t hash) {
    for (const char byte : bytes)
        hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
    hash = (hash ^ hash >> 33) * 0xFF51AFD7ED558CCD;
    return hash ^ hash >> 33;
}

std::string fingerprintOf(const LabelSet& set) {
    std::uint64_t hash = 1;
    const auto addValues = [&](const auto& values) {
        hash = hashOf({reinterpret_cast<const char*>(std::data(values)),
                       std::size(values) * sizeof(values[0])},
                      hash);
    };
    for (const LabelledImage& image : set.images) {
        addValues(concat(image.name, image.size, compactJson(image.fields)));
        for (const Label& label : image.labels) {
            addValues(std::array{label.bounds.x0, label.bounds.y0, label.bounds.x1, label.bounds.y1,
                                 static_cast<double>(label.category)});
            addValues(label.keypoints);
            addValues(compactJson(label.fields));
            if (label.mask)
                addValues(label.mask->spans);
            for (const Polygon& polygon : label.polygons)
                addValues(polygon.front());
        }
    }
    return concat(std::hex, hash);
}

/// The only part of a tile's path that a label file has a say in.
std::string tileStemOf(const LabelSet& set, Index image) {
    std::string stem = Path(set.images[image].name).stem().string().substr(0, kLongestStem);
    // Through JSON, which mends bytes that are not UTF-8, so that the labels name the very file.
    stem = Json::parse(compactJson(stem));
    std::replace_if(
        stem.begin(), stem.end(), [](unsigned char c) { return c < 32 || c == '/' || c == '\\'; },
        '_');
    if (stem.starts_with('.'))
        stem[0] = '_';
    return concat(stem, '_', image);
}

/// All that the merge needs, and all that must be the same for a run to be resumed.
Json describeJob(const LabelSet& set, const std::vector<Path>& files,
                 const ExportSettings& settings) {
    Json issues = Json::array();
    for (const Issue& issue : set.issues) {
        // Cutting finds that too, and records it.
        if (issue.kind != "unknown-size")
            issues.push_back(toJson(issue));
    }
    for (std::size_t i = 0; i < files.size(); ++i) {
        const Path named = Path(set.images[i].name).parent_path().filename();
        if (!named.empty() && named != ".." && named != "." &&
            named.string().find('%') == std::string::npos &&
            named != files[i].parent_path().filename()) {
            issues.push_back(toJson(
                Issue{"other-folder",
                      set.images[i].name,
                      {},
                      "its folder " + printable(named.string()) +
                          " was not found, so it and any like it were matched by name alone"}));
            break;
        }
    }
    Json stems = Json::array();
    bool hasPolygons = false;
    std::size_t keypoints = 0;
    for (Index i = 0; i < std::ssize(set.images); ++i) {
        stems.push_back(tileStemOf(set, i));
        for (const Label& label : set.images[i].labels) {
            hasPolygons = hasPolygons || !label.polygons.empty();
            keypoints = std::max(keypoints, label.keypoints.size() / 3);
        }
    }
    return {{"version", kDatasetVersion},
            {"settings", toJson(settings)},
            {"fingerprint", fingerprintOf(set)},
            {"images", set.images.size()},
            {"stems", std::move(stems)},
            {"has_polygons", hasPolygons},
            {"keypoints", keypoints},
            {"categories", set.categories},
            {"fields", set.fields},
            {"issues", std::move(issues)}};
}

/// By the image's name, so that one that is listed twice falls on one side. A test split stays.
std::vector<std::string> splitsOf(const LabelSet& set, const ExportSettings& settings) {
    const auto rankOf = [&](const LabelledImage& image) {
        return hashOf(image.name, static_cast<std::uint64_t>(settings.seed) + 1);
    };
    std::set<std::uint64_t> validation;
    for (const LabelledImage& image : set.images) {
        if (image.split != "test")
            validation.insert(rankOf(image));
    }
    const double share = settings.validationShare.value_or(0);
    const auto all = std::ssize(validation);
    const Index count =
        share == 0 || all < 2
            ? 0
            : std::clamp<Index>(std::llround(share * static_cast<double>(all)), 1, all - 1);
    validation.erase(std::next(validation.begin(), count), validation.end());

    const bool hasSplits =
        settings.format == LabelFormat::Yolo ||
        std::any_of(set.images.begin(), set.images.end(),
                    [](const LabelledImage& image) { return !image.split.empty(); });
    std::vector<std::string> splits;
    for (const LabelledImage& image : set.images) {
        if (settings.validationShare && image.split != "test")
            splits.emplace_back(validation.contains(rankOf(image)) ? "val" : "train");
        else
            splits.push_back(image.split.empty() && hasSplits ? "train" : image.split);
    }
    return splits;
}

/// Changes when the file does. It leaves out the time, which differs between copies of a set.
Json stampOf(const Path& file) {
    try {
        FileReader reader(file);
        return concat(reader.size(), '-', std::hex,
                      hashOf(reader.readText(reader.size() / 2, 4096), 1));
    } catch (const Error&) {
        return {};
    }
}

/// Lets threads hold only so many pixels together. One image is always let through.
class PixelBudget {
public:
    [[nodiscard]] std::shared_ptr<void> hold(Index pixels) {
        std::unique_lock lock(m_mutex);
        m_freed.wait(lock, [&] { return m_held == 0 || m_held + pixels <= kMostPixelsAtOnce; });
        m_held += pixels;
        return {this, [this, pixels](void*) {
                    const std::scoped_lock release(m_mutex);
                    m_held -= pixels;
                    m_freed.notify_all();
                }};
    }

private:
    std::mutex m_mutex;
    std::condition_variable m_freed;
    Index m_held = 0;
};

/// Cuts one image, and makes its record.
class ImageCutter {
public:
    ImageCutter(const LabelledImage& image, const ExportSettings& settings,
                const OutputFolder& folder)
        : m_image(image), m_settings(settings), m_folder(folder) {}

    Json cut(const Path& file, const std::string& stem, const std::string& split,
             const std::function<void()>& keepGoing) {
        Json record{{"source", m_image.name},
                    {"stamp", stampOf(file)},
                    {"split", split},
                    {"fields", m_image.fields},
                    {"tiles", Json::array()}};
        try {
            const Image pixels = load(file);
            const SlicePlan plan = planFor(m_settings.slice, pixels.pixels.size());
            std::vector<Json> tiles = cutLabels(plan);
            const Path subfolder =
                m_settings.format == LabelFormat::Yolo ? Path("images") / split : Path("images");
            m_folder.makeFolder(subfolder);
            parallelFor(plan.count(), 1, [&](Index tile, Index) {
                keepGoing();
                if (!m_settings.skipsEmptyTiles || !tiles[tile]["labels"].empty())
                    writeTile(pixels, plan.box(tile), stem, subfolder, tiles[tile]);
            });
            std::erase_if(tiles, [](const Json& tile) { return !tile.contains("file"); });
            record["size"] = warplens::toJson(pixels.pixels.size());
            record["tiles"] = std::move(tiles);
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::Input)
                throw;
            // Without the folder, so that the report is the same wherever the set lies.
            std::string reason = error.what();
            if (reason.starts_with(file.string() + ": "))
                reason.erase(0, file.string().size() + 2);
            record["failure"] = reason;
            m_issues = Json::array({toJson(Issue{"bad-image", m_image.name, {}, reason})});
        }
        record["issues"] = std::move(m_issues);
        return record;
    }

private:
    void report(const char* kind, const std::string& label, const std::string& reason) {
        m_issues.push_back(toJson(Issue{kind, m_image.name, label, reason}));
    }

    Image load(const Path& file) {
        Image image = readImage(file);
        const Size labelled = m_image.size;
        const Size found = image.pixels.size();
        if (labelled != Size{} && found != labelled) {
            const bool asStored = wasLabelledAsStored(m_image, image);
            report("size-mismatch", {},
                   concat("the labels say ", labelled, ", and the image is ", found,
                          asStored
                              ? " once its EXIF rotation is applied; it was cut as it is stored, "
                                "to match them"
                              : "; it was cut at its real size, with the labels as they are"));
            if (asStored) {
                image = {};
                image = readImage(file, {.ignoresOrientation = true});
            }
        }
        if (image.pixels.shape().batch > 1)
            refuse(file.string(), "it holds a batch of images");
        if (const Index channels = image.pixels.shape().channels;
            m_settings.jpegQuality &&
            (image.pixels.type() != PixelType::U8 || (channels != 1 && channels != 3)))
            refuse(file.string(), "JPEG cannot hold ", countOf(channels, "channel"), " of ",
                   image.storedType.name(), "; export lossless tiles");
        if (image.original)
            report("rounded", {}, "its values were rounded to float32");
        return image;
    }

    std::vector<Json> cutLabels(const SlicePlan& plan) {
        std::vector<Json> tiles(plan.count(), Json{{"labels", Json::array()}});
        for (const Label& label : m_image.labels) {
            bool kept = false;
            forEachKeepingTile(label, plan, m_settings.minAreaRatio, [&](Index tile) {
                try {
                    tiles[tile]["labels"].push_back(cutLabel(label, plan.box(tile)));
                    kept = true;
                } catch (const Error& error) {
                    report("bad-label", label.id, error.what());
                }
            });
            if (label.bounds.cutTo(Bounds::of(Box::whole(plan.imageSize()))).area() == 0)
                report("bad-label", label.id, "it lies wholly outside the image");
            else if (!kept)
                report("dropped-label", label.id,
                       concat("no tile holds ", m_settings.minAreaRatio, " of its area"));
        }
        return tiles;
    }

    void writeTile(const Image& source, const Box& box, const std::string& stem,
                   const Path& subfolder, Json& tile) const {
        const Image part = source.withPixels(source.pixels.crop(Window::of(box)));
        const Tensor& pixels = part.pixels;
        const Path name =
            subfolder / tileFileName(stem, box,
                                     m_settings.jpegQuality
                                         ? ".jpg"
                                         : losslessExtension(pixels.type(), pixels.shape()));
        AtomicFile file(m_folder.root() / name, Overwrite::Allow);
        if (m_settings.jpegQuality)
            writeJpeg(file, pixels.view(), *m_settings.jpegQuality);
        else
            writeImage(file, part);
        file.commit(false);
        tile["file"] = name.string();
        tile["box"] = warplens::toJson(box);
        tile["bytes"] = fs::file_size(m_folder.root() / name);
    }

    const LabelledImage& m_image;
    const ExportSettings& m_settings;
    const OutputFolder& m_folder;
    Json m_issues = Json::array();
};

void validate(const LabelSet& set, const ExportSettings& settings, const std::vector<Path>& files,
              const Path& folder) {
    validateMinAreaRatio(settings.minAreaRatio, "min-area-ratio");
    if (const double share = settings.validationShare.value_or(0); !(share >= 0 && share < 1))
        refuse("val", "it must be at least 0 and less than 1, not ", share);
    if (const int quality = settings.jpegQuality.value_or(1); quality < 1 || quality > 100)
        refuse("quality", "it must be from 1 to 100");
    planFor(settings.slice, {1, 1});
    std::error_code missing;
    if (std::none_of(files.begin(), files.end(),
                     [&](const Path& file) { return fs::exists(file, missing); }))
        throw Error(ErrorKind::Input,
                    concat(set.origin.string(), files.empty()
                                                    ? ": it lists no images"
                                                    : ": none of its images was found, such as " +
                                                          files.front().string()),
                    "images");
    const auto real = [&](const Path& path) { return fs::weakly_canonical(tidied(path), missing); };
    const Path target = real(folder);
    std::set<Path> imageFolders;
    for (const Path& file : files)
        imageFolders.insert(file.parent_path());
    const bool holdsImages =
        std::any_of(imageFolders.begin(), imageFolders.end(), [&](const Path& one) {
            return (real(one) / "").string().starts_with((target / "images/").string()) ||
                   real(one) == target;
        });
    if (holdsImages || real(set.origin) == target || real(set.origin).parent_path() == target)
        refuse(folder.string(), "the data set itself is there; export into another folder");
}

} // namespace

Json toJson(const Issue& issue) {
    return {{"kind", issue.kind},
            {"image", issue.image},
            {"label", issue.label},
            {"reason", issue.reason}};
}

Json toJson(const ExportSettings& settings) {
    const TileParameters& tile = settings.slice.manual;
    return {{"tile", settings.slice.automatic ? Json("auto") : warplens::toJson(tile.tile)},
            {"overlap", settings.slice.automatic ? Json() : Json{tile.overlapX, tile.overlapY}},
            {"order", nameOf(settings.slice.order)},
            {"min_area_ratio", settings.minAreaRatio},
            {"labels", nameOf(settings.format)},
            {"jpeg_quality", settings.jpegQuality ? Json(*settings.jpegQuality) : Json()},
            {"skip_empty", settings.skipsEmptyTiles},
            {"val", settings.validationShare ? Json(*settings.validationShare) : Json()},
            {"seed", settings.seed}};
}

CutSummary cutImages(const LabelSet& set, const ExportSettings& settings, Shard shard,
                     const Path& folder, Overwrite overwrite, const Progress& progress) {
    const std::vector<Path> files = locateImages(set);
    validate(set, settings, files, folder);
    const OutputFolder output(folder);
    output.begin(describeJob(set, files, settings), overwrite);
    const std::vector<std::string> splits = splitsOf(set, settings);

    std::vector<Index> waiting;
    CutSummary summary;
    for (Index i = shard.index; i < std::ssize(set.images); i += shard.count) {
        progress(0);
        const auto record = output.record(i);
        ++summary.images;
        if (record && !record->contains("failure") &&
            record->value("stamp", Json()) == stampOf(files[i]))
            ++summary.resumed;
        else
            waiting.push_back(i);
    }
    std::atomic<Index> done = summary.resumed;
    const auto keepGoing = [&, owner = std::this_thread::get_id()] {
        if (std::this_thread::get_id() == owner)
            progress(static_cast<double>(done) / static_cast<double>(summary.images));
    };
    PixelBudget budget;
    std::vector<std::string> failures(waiting.size());
    parallelFor(std::ssize(waiting), 1, [&](Index slot, Index end) {
        if (slot == end)
            return;
        const Index i = waiting[slot];
        const LabelledImage& image = set.images[i];
        keepGoing();
        const auto held = budget.hold(image.size.area());
        const Json record = ImageCutter(image, settings, output)
                                .cut(files[i], tileStemOf(set, i), splits[i], keepGoing);
        output.writeRecord(i, record);
        if (record.contains("failure"))
            failures[slot] = concat(files[i].string(), ": ", record["failure"].get<std::string>());
        ++done;
    });
    std::erase(failures, "");
    summary.failures = std::move(failures);
    return summary;
}

} // namespace warplens::dataset
