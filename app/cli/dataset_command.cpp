#include "app/cli/progress_line.h"
#include "app/cli/settings.h"
#include "app/dataset/export_set.h"
#include "app/dataset/output_folder.h"
#include "app/dataset/read_labels.h"
#include "gpu/core/number_text.h"

#include <iomanip>

namespace warplens::cli {
namespace {

using namespace warplens::dataset;

constexpr std::size_t kWarningsPrinted = 20;

void warnOf(const Context& context, const std::vector<Issue>& issues) {
    for (std::size_t i = 0; i < std::min(issues.size(), kWarningsPrinted); ++i)
        context.err << "warning: " << issues[i].text() << '\n';
    if (issues.size() > kWarningsPrinted)
        context.err << "warning: " << issues.size() - kWarningsPrinted
                    << " more, which --json lists\n";
    context.report["issues"] = Json::array();
    for (const Issue& issue : issues)
        context.report["issues"].push_back(toJson(issue));
}

Shard shardOf(const std::string& text) {
    const std::vector<std::string_view> parts = splitAny(text, "/");
    if (parts.size() != 2)
        refuse("--shard", "give I/N, such as 0/4");
    const Index index = parseCount(parts[0], "--shard");
    const Index count = parseCount(parts[1], "--shard");
    if (count < 1 || index > count)
        refuse("--shard", "of N shards, I runs from 0 to N - 1, or from 1 to N");
    return {index % count, count};
}

ExportSettings exportSettings(const Arguments& given) {
    Arguments arguments = given;
    arguments.tile = arguments.tile.value_or("512");
    if (arguments.tile == "auto" && arguments.overlap)
        refuse("overlap",
               "with --tile auto it follows each image's size; give a tile size, or no overlap");
    ExportSettings settings{sliceStage(arguments)};
    if (arguments.minAreaRatio)
        settings.minAreaRatio = parseNumber(*arguments.minAreaRatio, "min-area-ratio");
    validateMinAreaRatio(settings.minAreaRatio, "min-area-ratio");
    const std::string tileFormat = arguments.tileFormat.value_or("lossless");
    if (tileFormat == "jpeg" || tileFormat == "jpg")
        settings.jpegQuality =
            arguments.quality
                ? static_cast<int>(std::min<Index>(parseCount(*arguments.quality, "quality"), 1000))
                : kDefaultTileQuality;
    else if (tileFormat != "lossless" && tileFormat != "png")
        refuse("tile-format", '"', tileFormat, "\" is not one of lossless, jpeg");
    else if (arguments.quality)
        refuse("quality", "it is for --tile-format jpeg");
    settings.skipsEmptyTiles = arguments.skipEmpty;
    if (arguments.validation)
        settings.validationShare = parseNumber(*arguments.validation, "val");
    settings.seed = parseCount(arguments.seed.value_or("0"), "seed");
    if (arguments.task)
        settings.task = parseName<Task>(*arguments.task, "task");
    settings.skipsBadLabels = arguments.skipBadLabels;
    return settings;
}

Json countsJson(const PlanCounts& counts) {
    return {{"tiles", counts.tiles},
            {"empty_tiles", counts.emptyTiles},
            {"pixels", counts.pixels},
            {"never_whole", counts.neverWhole},
            {"dropped", counts.dropped}};
}

void printSweep(const Context& context, const std::vector<SweepPoint>& points) {
    context.out << "\ntile  overlap     tiles     empty  megapixels  never whole\n";
    for (const SweepPoint& point : points) {
        const PlanCounts& counts = point.counts;
        context.out << std::setw(4) << point.tile << std::setw(9) << formatNumber(point.overlap)
                    << std::setw(10) << counts.tiles << std::setw(10) << counts.emptyTiles
                    << std::setw(12) << (counts.pixels + 500'000) / 1'000'000 << std::setw(13)
                    << counts.neverWhole << (point.isBest ? "  *\n" : "\n");
        Json entry{
            {"tile", {point.tile, point.tile}}, {"overlap", point.overlap}, {"best", point.isBest}};
        entry.update(countsJson(counts));
        context.report["sweep"].push_back(std::move(entry));
    }
    context.out << "* no other overlap at this size does better without more tiles\n";
}

ExitStatus printPlan(const Context& context, const LabelSet& set, const ExportSettings& settings) {
    const PlanCounts counts = countPlan(set, settings.slice, settings.minAreaRatio);
    context.report = {{"images", set.images.size()},
                      {"labels", set.labelCount},
                      {"task", nameOf(taskFor(set, settings))}};
    context.report.update(countsJson(counts));
    context.out << describe(counts, set) << '\n';
    if (context.arguments.sweep)
        printSweep(context, sweepPlans(set, settings.minAreaRatio, stopIfInterrupted));
    warnOf(context, set.issues);
    return kDone;
}

/// The shards have decided them. They may be repeated, but not changed.
void requireShardsSettings(const Arguments& arguments, const OutputFolder& folder) {
    ExportSettings settings = exportSettings(arguments);
    settings.format = choice(arguments.format, "format", LabelFormat::Coco);
    const Json given = dataset::toJson(settings);
    Json decided = folder.job().at("settings");
    decided["task"] = folder.job().at("task");
    for (const auto& [key, isGiven] : {std::pair("tile", arguments.tile.has_value()),
                                       {"overlap", arguments.overlap.has_value()},
                                       {"min_area_ratio", arguments.minAreaRatio.has_value()},
                                       {"labels", arguments.format.has_value()},
                                       {"jpeg_quality", arguments.tileFormat.has_value()},
                                       {"skip_empty", arguments.skipEmpty},
                                       {"val", arguments.validation.has_value()},
                                       {"seed", arguments.seed.has_value()},
                                       {"task", arguments.task.has_value()}}) {
        if (isGiven && given[key] != decided[key])
            refuse("--merge", "the shards were cut with ", key, ' ', decided[key].dump(), ", not ",
                   given[key].dump());
    }
}

ExitStatus merge(const Context& context, const OutputFolder& output) {
    const Path& folder = output.root();
    const ExportSummary summary = mergeRecords(output, stopIfInterrupted);
    context.report.update(Json{{"output", folder.string()},
                               {"images", summary.images},
                               {"failed_images", summary.failedImages},
                               {"tiles", summary.tiles},
                               {"labels_written", summary.labels},
                               {"masks_written", summary.masks}});
    warnOf(context, summary.issues);
    context.err << "wrote " << folder.string() << ": " << summary.text() << '\n';
    const bool lacksLabels = summary.labelsNotUnderstood > 0 && !context.arguments.skipBadLabels;
    if (lacksLabels)
        context.err
            << "warplens-cli: the export lacks labels; mend them, or pass --skip-bad-labels\n";
    return summary.failedImages > 0 || lacksLabels ? kBadInput : kDone;
}

} // namespace

ExitStatus sliceDataset(const Context& context) {
    const Arguments& arguments = context.arguments;
    if (!arguments.output && !arguments.plan && !arguments.sweep)
        refuse("dataset", "give -o with a folder, or --plan");
    const Path folder = arguments.output.value_or("");
    if (arguments.merge) {
        const OutputFolder output(folder);
        requireShardsSettings(arguments, output);
        return merge(context, output);
    }
    if (arguments.files.empty())
        refuse("dataset",
               "give the labels: COCO JSON, a YOLO or DOTA folder, or a folder of images");
    ExportSettings settings = exportSettings(arguments);
    const Shard shard = arguments.shard ? shardOf(*arguments.shard) : Shard{};
    std::optional<Orientation> orientation;
    if (arguments.orientation)
        orientation = parseName<Orientation>(*arguments.orientation, "orientation");
    const LabelSet set = readLabels(arguments.files.front(), arguments.images.value_or(""),
                                    stopIfInterrupted, orientation);
    settings.format = choice(arguments.format, "format", set.format);
    if (!arguments.output)
        return printPlan(context, set, settings);

    const CutSummary cut = cutImages(set, settings, shard, folder, overwriteOf(arguments),
                                     ProgressLine(context.err).reporter());
    if (cut.resumed > 0)
        context.err << "resumed: " << countOf(cut.resumed, "image") << " of " << cut.images
                    << " had been done\n";
    context.report["resumed"] = cut.resumed;
    if (!arguments.shard)
        return merge(context, *cut.folder);
    for (const std::string& failure : cut.failures)
        context.err << "warning: " << failure << '\n';
    context.report.update(Json{{"output", folder.string()},
                               {"images", cut.images},
                               {"failed_images", cut.failures.size()}});
    context.err << "shard " << *arguments.shard << " cut " << countOf(cut.images, "image")
                << "; once all have, run dataset --merge -o " << folder.string() << '\n';
    return cut.failures.empty() ? kDone : kBadInput;
}

} // namespace warplens::cli
