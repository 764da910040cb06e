#include "app/dataset/image_cutter.h"

#include "app/dataset/cut_label.h"
#include "app/dataset/export_job.h"
#include "app/dataset/semantic_mask.h"
#include "app/io/read.h"
#include "app/io/tile.h"
#include "app/text/format.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/number_text.h"
#include "gpu/core/parallel.h"

#include <algorithm>

namespace warplens::dataset {
namespace {

/// What the record of one tile, or of one label in it, takes in memory.
constexpr double kBytesPerEntry = 700;

/// Changes when the file does. It leaves out the time, which differs between copies of a set.
Json stampOf(const Path& file) {
    try {
        FileReader reader(file);
        return fmt::format("{}-{:x}", reader.size(),
                           hashOf(reader.readText(reader.size() / 2, 4096), 1));
    } catch (const Error&) {
        return {};
    }
}

Json stampOf(const Path& file, const Path& mask) {
    // Masks are small and get corrected by hand, so all of one counts.
    return mask.empty() ? stampOf(file) : Json{stampOf(file), digestOf(mask)};
}

/// The other pages may be overviews, a thumbnail, or GDAL's one-bit map of the valid pixels.
void requireNoPageIsLost(const Path& file, const Image& first, ReadOptions reading) {
    const Size size = first.pixels.size();
    for (reading.page = 2; !first.facts.bandsArePages && reading.page <= first.facts.pages;
         ++reading.page) {
        const Image page = readImage(file, reading);
        const Size other = page.pixels.size();
        const bool isSmaller =
            other.width <= ceilDiv(size.width, 2) && other.height <= ceilDiv(size.height, 2);
        if (!isSmaller && !(page.facts.bits == 1 && first.facts.bits != 1))
            refuse(file.string(), "its ", first.facts.pages,
                   " pages are not single bands of one size and type, so a tile cannot hold them "
                   "all; save each as a file of its own");
    }
}

} // namespace

void requireTilesFit(const Path& file, const Image& image, const ExportSettings& settings) {
    if (const Index channels = image.pixels.shape().channels;
        settings.jpegQuality && (image.pixels.type() != PixelType::U8 ||
                                 image.facts.bandsArePages || (channels != 1 && channels != 3)))
        refuse(file.string(), "JPEG cannot hold ", countOf(channels, "channel"), " of ",
               image.storedType.name(), "; export lossless tiles");
}

ImageCutter::ImageCutter(Subject subject, const ExportSettings& settings, const ExifRule& exifRule,
                         const OutputFolder& folder)
    : m_subject(std::move(subject)), m_image(m_subject.set.images[m_subject.position]),
      m_settings(settings), m_exifRule(exifRule), m_folder(folder),
      m_format(formatOfJob(folder.job())) {
    // COCO holds every shape, so there each label stays what it is unless a task was asked for.
    if (settings.task || m_format != LabelFormat::Coco)
        m_task = taskOfJob(folder.job());
}

bool ImageCutter::isDone() const {
    const auto record = m_folder.record(m_subject.position);
    return record && !record->contains("failure") && record->at("split") == m_subject.split &&
           record->value("stamp", Json()) == stampOf(m_subject.file, m_image.mask) &&
           (record->contains("bands_as_pages") || wasCutAlikeByTheFirstRelease());
}

/// For a record of Warplens 0.1, which cut only plain images with plain labels as they are cut
/// today.
bool ImageCutter::wasCutAlikeByTheFirstRelease() const {
    const auto isSpecial = [&](const Label& label) {
        return label.isOriented || m_task == Task::Obb || (m_task && isCrowd(label.fields));
    };
    if (!m_image.mask.empty() ||
        std::any_of(m_image.labels.begin(), m_image.labels.end(), isSpecial))
        return false;
    try {
        const Image image = readImage(m_subject.file);
        const FileFacts& facts = image.facts;
        return facts.format != "TIFF" && facts.pages == 1 && facts.orientation == 1 &&
               !facts.hasPalette && !facts.whiteIsZero && facts.bits == 0 &&
               facts.transparentColour.empty() && image.storedType.isComputedAsStored();
    } catch (const Error&) {
        return false;
    }
}

std::optional<std::string> ImageCutter::cut(const std::function<void()>& keepGoing) {
    m_folder.discard(m_subject.position);
    Json record{{"source", m_image.name},
                {"stamp", stampOf(m_subject.file, m_image.mask)},
                {"split", m_subject.split},
                {"fields", m_image.fields},
                {"tiles", Json::array()}};
    std::optional<std::string> failure;
    try {
        const Image image = load();
        record["tiles"] = cutTiles(image, keepGoing);
        record["size"] = warplens::toJson(image.pixels.size());
        record["bands_as_pages"] = image.facts.bandsArePages ? image.pixels.shape().channels : 0;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::Input)
            throw;
        // Without the folder, so that the report is the same wherever the set lies.
        std::string reason = error.what();
        if (reason.starts_with(m_subject.file.string() + ": "))
            reason.erase(0, m_subject.file.string().size() + 2);
        record["failure"] = reason;
        m_issues.clear();
        report("bad-image", {}, reason);
        failure = reason;
    }
    record["issues"] = std::move(m_issues);
    m_folder.writeRecord(m_subject.position, record);
    return failure;
}

void ImageCutter::report(const char* kind, const std::string& label, const std::string& reason) {
    m_issues.push_back(toJson(Issue{kind, m_image.name, label, reason}));
}

Image ImageCutter::load() {
    const Path& file = m_subject.file;
    ReadOptions reading{.pagesAreBands = true};
    Image image = readImage(file, reading);
    const ExifRule::Choice choice = m_exifRule.choose(m_image, image);
    if (choice.isContested)
        refuse(file.string(), choice.remark);
    if (!choice.remark.empty())
        report(choice.kind, {}, choice.remark);
    if (choice.orientation == Orientation::Stored) {
        reading.ignoresOrientation = true;
        image = {};
        image = readImage(file, reading);
    }
    if (const Size found = image.pixels.size(); m_image.sizeIsGiven && found != m_image.size)
        report("size-mismatch", {},
               fmt::format("the labels say {}, and the image is {}; it was cut at its real size, "
                           "with the labels as they are",
                           m_image.size, found));
    if (image.pixels.shape().batch > 1)
        refuse(file.string(), "it holds a batch of images");
    requireNoPageIsLost(file, image, reading);
    if (m_settings.jpegQuality && image.facts.georeference)
        report("not-in-format", {}, "JPEG tiles cannot hold its georeferencing");
    requireTilesFit(file, image, m_settings);
    return image;
}

std::vector<Json> ImageCutter::cutTiles(const Image& image,
                                        const std::function<void()>& keepGoing) {
    const SlicePlan plan = planFor(m_settings.slice, image.pixels.size());
    std::optional<Image> mask;
    if (!m_image.mask.empty())
        mask = readSemanticMask(m_image.mask, image.pixels.size());
    std::vector<Json> tiles = cutLabels(plan);
    const auto isWanted = [&](Index tile) {
        const Json& labels = tiles[tile]["labels"];
        const auto isWritten = [&](const Json& label) {
            return m_format == LabelFormat::Coco || !isCrowd(label);
        };
        return !m_settings.skipsEmptyTiles ||
               std::any_of(labels.begin(), labels.end(), isWritten) ||
               (mask && marksAnything(*mask, plan.box(tile), m_subject.set));
    };
    const Path images = tileFolder(m_format, "images", m_subject.split);
    const Path masks = tileFolder(m_format, maskKindOf(m_subject.set.fields), m_subject.split);
    m_folder.makeFolder(images);
    if (mask)
        m_folder.makeFolder(masks);
    const std::string stem = tileStemOf(m_subject.set, m_subject.position);
    parallelFor(plan.count(), 1, [&](Index index, Index) {
        keepGoing();
        if (!isWanted(index))
            return;
        const Box box = plan.box(index);
        Json& tile = tiles[index];
        const Path name = tileFileName(stem, box, "");
        tile["box"] = warplens::toJson(box);
        writeTile(image, box, images / name, m_settings.jpegQuality, "", tile);
        if (mask)
            writeTile(*mask, box, masks / name, std::nullopt, "mask_", tile);
    });
    std::erase_if(tiles, [](const Json& tile) { return !tile.contains("file"); });
    return tiles;
}

std::vector<Json> ImageCutter::cutLabels(const SlicePlan& plan) {
    auto entries = static_cast<double>(plan.count());
    for (const Label& label : m_image.labels)
        forEachKeepingTile(label, plan, m_settings.minAreaRatio, [&](Index) { ++entries; });
    requireMemory(entries * kBytesPerEntry, m_subject.file.string(), "its tiles and their labels");
    std::vector<Json> tiles(plan.count(), Json{{"labels", Json::array()}});
    for (const Label& label : m_image.labels) {
        bool kept = false;
        forEachKeepingTile(label, plan, m_settings.minAreaRatio, [&](Index tile) {
            try {
                tiles[tile]["labels"].push_back(cutLabel(label, plan.box(tile), m_task));
                kept = true;
            } catch (const Error& error) {
                report("bad-label", label.id, error.what());
            }
        });
        if (label.bounds.cutTo(Bounds::of(Box::whole(plan.imageSize()))).area() == 0)
            report("bad-label", label.id, "it lies wholly outside the image");
        else if (!kept)
            report("dropped-label", label.id,
                   fmt::format("no tile holds {} of its area", m_settings.minAreaRatio));
    }
    return tiles;
}

void ImageCutter::writeTile(const Image& source, const Box& box, Path name,
                            std::optional<int> jpegQuality, const std::string& keyPrefix,
                            Json& tile) const {
    const Image part = cutTile(source, box);
    name += jpegQuality ? ".jpg" : losslessExtension(part);
    AtomicFile file(m_folder.root() / name, Overwrite::Allow);
    writeImage(file, part, jpegQuality.value_or(kUsualJpegQuality));
    file.commit(false);
    tile[keyPrefix + "file"] = name.string();
    tile[keyPrefix + "bytes"] = std::filesystem::file_size(m_folder.root() / name);
    tile[keyPrefix + "digest"] = digestOf(m_folder.root() / name);
}

} // namespace warplens::dataset
