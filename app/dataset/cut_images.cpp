#include "app/dataset/export_job.h"
#include "app/dataset/folder_listing.h"
#include "app/dataset/image_cutter.h"
#include "app/io/read.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"
#include "gpu/core/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace warplens::dataset {
namespace {

namespace fs = std::filesystem;

/// Images are decoded side by side only while they hold fewer pixels than this together.
constexpr Index kMostPixelsAtOnce = 400'000'000;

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

/// As pixels of four bytes. The file's length stands in for many bands, or for an unknown size.
Index weightOf(const LabelledImage& image, const Path& file) {
    std::error_code missing;
    const std::uintmax_t bytes = fs::file_size(file, missing);
    return std::max(image.size.area(), missing ? 0 : static_cast<Index>(bytes / 4));
}

void validateSettings(const ExportSettings& settings) {
    validateMinAreaRatio(settings.minAreaRatio, "min-area-ratio");
    if (const double share = settings.validationShare.value_or(0); !(share >= 0 && share < 1))
        refuse("val", "it must be at least 0 and less than 1, not ", share);
    if (const int quality = settings.jpegQuality.value_or(1); quality < 1 || quality > 100)
        refuse("quality", "it must be from 1 to 100");
    planFor(settings.slice, {1, 1});
    if (settings.format == LabelFormat::Dota && settings.task.value_or(Task::Obb) != Task::Obb)
        refuse("task", "DOTA's text holds only oriented boxes");
}

/// Refuses an export that would lack the set's labels.
void validateLabels(const LabelSet& set, const ExportSettings& settings) {
    const Contents contents = contentsOf(set);
    const bool understoodNone = contents.objects == 0 && contents.masks == 0;
    for (const Issue& issue : set.issues) {
        if (!settings.skipsBadLabels && issue.isNotUnderstood &&
            (understoodNone || issue.kind == "no-labels"))
            throw Error(ErrorKind::Input,
                        fmt::format("{}: it has labels that are not understood ({})",
                                    set.origin.string(), issue.text()),
                        "bad-labels");
    }
    if (settings.task == Task::Pose && contents.keypoints == 0)
        refuse("task", "pose needs keypoints, and the labels have none");
    if (settings.task == Task::Semantic && contents.masks == 0 && contents.outlines == 0)
        refuse("task", "semantic needs masks or polygons, and the labels have neither");
    if (contents.objects == 0 && contents.masks > 0 &&
        settings.task.value_or(Task::Semantic) != Task::Semantic)
        refuse("task", "the labels are masks of whole images, so it can only be semantic");
}

void validatePlaces(const LabelSet& set, const std::vector<Path>& files, const Path& folder) {
    std::error_code missing;
    if (std::none_of(files.begin(), files.end(),
                     [&](const Path& file) { return fs::exists(file, missing); }))
        throw Error(ErrorKind::Input,
                    fmt::format("{}{}", set.origin.string(),
                                files.empty() ? ": it lists no images"
                                              : ": none of its images was found, such as " +
                                                    files.front().string()),
                    "images");
    const auto real = [&](const Path& path) { return fs::weakly_canonical(tidied(path), missing); };
    const Path target = real(folder);
    std::set<Path> written{target};
    for (const Path& part : allTileFolders())
        written.insert(real(target / part));
    std::set<Path> read{isFolder(set.origin) ? set.origin : tidied(set.origin).parent_path()};
    for (const Path& file : files)
        read.insert(file.parent_path());
    if (real(set.origin).parent_path() == target ||
        std::any_of(read.begin(), read.end(),
                    [&](const Path& one) { return written.contains(real(one)); }))
        refuse(folder.string(), "the data set itself is there; export into another folder");
}

/// An earlier export is removed only for one that can work, as far as the first images tell.
void requireAnImageCanBeCut(const std::vector<Path>& files, const ExportSettings& settings) {
    constexpr std::size_t kMostTried = 20;
    for (std::size_t i = 0;; ++i) {
        try {
            return requireTilesFit(files[i], readImage(files[i], {.pagesAreBands = true}),
                                   settings);
        } catch (const Error&) {
            if (i + 1 == std::min(files.size(), kMostTried))
                throw;
        }
    }
}

} // namespace

CutSummary cutImages(const LabelSet& set, const ExportSettings& settings, Shard shard,
                     const Path& folder, Overwrite overwrite, const Progress& progress) {
    const std::vector<Path> files = locateImages(set);
    validateSettings(settings);
    validatePlaces(set, files, folder);
    validateLabels(set, settings);
    if (overwrite == Overwrite::Allow && holdsAManifest(folder))
        requireAnImageCanBeCut(files, settings);
    const auto output = std::make_shared<const OutputFolder>(
        folder, describeJob(set, files, settings), overwrite,
        shard.count > 1 ? FolderLock::Sharing::WithShards : FolderLock::Sharing::Alone);
    const std::vector<std::string> splits = splitsOf(set, settings);
    const ExifRule exifRule(set, files);

    const Index count = ceilDiv(std::ssize(set.images) - shard.index, shard.count);
    std::atomic<Index> done = 0;
    std::atomic<Index> resumed = 0;
    const auto keepGoing = [&, owner = std::this_thread::get_id()] {
        if (std::this_thread::get_id() == owner)
            progress(static_cast<double>(done) / static_cast<double>(count));
    };
    PixelBudget budget;
    std::vector<std::string> failures(count);
    parallelFor(count, 1, [&](Index slot, Index end) {
        if (slot == end)
            return;
        keepGoing();
        const Index i = shard.index + slot * shard.count;
        const auto held = budget.hold(weightOf(set.images[i], files[i]));
        ImageCutter cutter({set, i, files[i], splits[i]}, settings, exifRule, *output);
        if (cutter.isDone())
            ++resumed;
        else if (const auto failure = cutter.cut(keepGoing))
            failures[slot] = fmt::format("{}: {}", files[i].string(), *failure);
        ++done;
    });
    std::erase(failures, "");
    return {count, resumed, std::move(failures), output};
}

} // namespace warplens::dataset
