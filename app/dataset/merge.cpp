#include "app/dataset/export_job.h"
#include "app/dataset/label_writers.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

namespace warplens::dataset {
namespace {

void addIssues(const Json& list, std::vector<Issue>& issues) {
    for (const Json& issue : list)
        issues.push_back(
            {issue.at("kind"), issue.at("image"), issue.at("label"), issue.at("reason")});
}

void writeReport(const OutputFolder& folder, const ExportSummary& summary) {
    JsonListFile report(folder.root() / kReportName,
                        {{"format", "warplens-dataset-report"},
                         {"version", kDatasetVersion},
                         {"images", summary.images},
                         {"failed_images", summary.failedImages},
                         {"tiles", summary.tiles},
                         {"labels_written", summary.labels}},
                        "issues");
    for (const Issue& issue : summary.issues)
        report.add(toJson(issue));
    report.commit();
}

} // namespace

std::string ExportSummary::text() const {
    return fmt::format(
        "{} with {}{}{} from {}{}{}{}", countOf(tiles, "tile"),
        masks > 0 && labels == 0 ? "" : countOf(labels, "label"),
        masks > 0 && labels > 0 ? " and " : "", masks > 0 ? countOf(masks, "mask") : "",
        countOf(images - failedImages, "image"),
        failedImages > 0 ? fmt::format("; {} failed", countOf(failedImages, "image")) : "",
        labelsNotUnderstood > 0 ? "; labels that are not understood were left out" : "",
        issues.empty()
            ? ""
            : fmt::format("; report.json lists {}", countOf(std::ssize(issues), "issue")));
}

ExportSummary mergeRecords(const Path& folder, const Progress& progress) {
    return mergeRecords(OutputFolder(folder), progress);
}

ExportSummary mergeRecords(const OutputFolder& output, const Progress& progress) {
    const Path& folder = output.root();
    const Json& job = output.job();
    ExportSummary summary{.images = job.at("images"),
                          .labelsNotUnderstood = job.at("labels_not_understood")};
    const auto missing = [&](Index image) {
        refuse(folder.string(), "image ", image, " of ", summary.images,
               " is not done, so a shard has not finished; run it again, and then merge");
    };
    // Before anything is written, as YOLO's files take their names one by one.
    for (Index image = 0; image < summary.images; ++image) {
        if (!output.hasRecord(image))
            missing(image);
    }
    output.requireRoom();
    const LabelFormat format = formatOfJob(job);
    const auto writer = (format == LabelFormat::Yolo   ? makeYoloWriter
                         : format == LabelFormat::Dota ? makeDotaWriter
                                                       : makeCocoWriter)(output);
    JsonListFile manifest(folder / kManifestName,
                          {{"format", "warplens-dataset"},
                           {"version", kDatasetVersion},
                           {"settings", job["settings"]}},
                          "tiles");
    addIssues(job.at("issues"), summary.issues);
    std::set<std::string> splits;
    Index crowds = 0;
    for (Index image = 0; image < summary.images; ++image) {
        progress(static_cast<double>(image) / static_cast<double>(summary.images));
        Json record = output.record(image).value_or(Json());
        if (record.is_null())
            missing(image);
        summary.failedImages += record.contains("failure") ? 1 : 0;
        addIssues(record.at("issues"), summary.issues);
        for (Json& tile : record.at("tiles")) {
            const Json& box = tile.at("box");
            Json entry{{"file", tile.at("file")},    {"source", record.at("source")},
                       {"source_index", image},      {"source_size", record.at("size")},
                       {"origin", {box[0], box[1]}}, {"box", box}};
            if (const std::string split = record.at("split"); !split.empty())
                entry["split"] = *splits.insert(split).first;
            if (tile.contains("mask_file")) {
                entry["mask_file"] = tile["mask_file"];
                ++summary.masks;
            }
            if (format != LabelFormat::Coco)
                crowds += static_cast<Index>(
                    std::erase_if(tile.at("labels").get_ref<Json::array_t&>(), isCrowd));
            writer->addTile(record, tile, entry);
            // So that a later export can tell a file that someone has changed.
            for (const std::string kind : {"", "mask_", "labels_"}) {
                const std::string key = kind + "digest";
                if (entry.contains(kind + "file"))
                    entry[key] = tile.contains(key)
                                     ? tile[key].get<std::string>()
                                     : digestOf(folder / entry[kind + "file"].get<std::string>());
            }
            manifest.add(entry);
            ++summary.tiles;
            summary.labels += std::ssize(tile.at("labels"));
        }
    }
    for (Issue& loss : writer->finish())
        summary.issues.push_back(std::move(loss));
    if (crowds > 0)
        summary.issues.push_back(
            {"not-in-format",
             {},
             {},
             fmt::format("crowds were left out, as only COCO can mark them ({})",
                         countOf(crowds, "label"))});
    writeReport(output, summary);
    std::vector<std::string> written;
    for (const std::string& name : setFileNames(format, splits))
        written.push_back(asciiJson({{"file", name}, {"digest", digestOf(folder / name)}}));
    manifest.commit("files", written);
    output.finish(summary.failedImages > 0);
    return summary;
}

} // namespace warplens::dataset
