#include "app/dataset/export_set.h"
#include "app/dataset/label_writers.h"
#include "app/text/numbers.h"

namespace warplens::dataset {
namespace {

void addIssues(const Json& list, std::vector<Issue>& issues) {
    for (const Json& issue : list)
        issues.push_back(
            {issue.at("kind"), issue.at("image"), issue.at("label"), issue.at("reason")});
}

void writeReport(const OutputFolder& folder, const ExportSummary& summary) {
    JsonListFile report(folder.root() / "report.json",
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
    return concat(
        countOf(tiles, "tile"), " with ", countOf(labels, "label"), " from ",
        countOf(images - failedImages, "image"),
        failedImages > 0 ? concat("; ", countOf(failedImages, "image"), " failed") : "",
        issues.empty() ? "" : concat("; report.json lists ", countOf(std::ssize(issues), "issue")));
}

ExportSummary mergeRecords(const Path& folder, const Progress& progress) {
    const OutputFolder output(folder);
    const Json job = output.job();
    ExportSummary summary{job.at("images")};
    const auto missing = [&](Index image) {
        refuse(folder.string(), "image ", image, " of ", summary.images,
               " is not done, so a shard has not finished; run it again, and then merge");
    };
    // Before anything is written, as YOLO's files take their names one by one.
    for (Index image = 0; image < summary.images; ++image) {
        if (!output.hasRecord(image))
            missing(image);
    }
    const auto writer =
        (job.at("settings").at("labels") == "yolo" ? makeYoloWriter : makeCocoWriter)(output, job);
    JsonListFile manifest(folder / "manifest.json",
                          {{"format", "warplens-dataset"},
                           {"version", kDatasetVersion},
                           {"settings", job["settings"]}},
                          "tiles");
    addIssues(job.at("issues"), summary.issues);
    for (Index image = 0; image < summary.images; ++image) {
        progress(static_cast<double>(image) / static_cast<double>(summary.images));
        const Json record = output.record(image).value_or(Json());
        if (record.is_null())
            missing(image);
        summary.failedImages += record.contains("failure") ? 1 : 0;
        addIssues(record.at("issues"), summary.issues);
        for (const Json& tile : record.at("tiles")) {
            const Json& box = tile.at("box");
            Json entry{{"file", tile.at("file")},    {"source", record.at("source")},
                       {"source_index", image},      {"source_size", record.at("size")},
                       {"origin", {box[0], box[1]}}, {"box", box}};
            if (const std::string split = record.at("split"); !split.empty())
                entry["split"] = split;
            writer->addTile(record, tile, entry);
            manifest.add(entry);
            ++summary.tiles;
            summary.labels += std::ssize(tile.at("labels"));
        }
    }
    for (Issue& loss : writer->finish())
        summary.issues.push_back(std::move(loss));
    writeReport(output, summary);
    manifest.commit();
    output.finish(summary.failedImages > 0);
    return summary;
}

} // namespace warplens::dataset
