#include "app/boxes/write_results.h"
#include "app/cli/reading.h"
#include "app/document/pipeline_file.h"

#include <ostream>

namespace warplens::cli {
namespace {

CoordinateMap coordinateMapOf(const Arguments& arguments) {
    const Size source = parseSize(arguments.sourceSize.value_or(""), "source size");
    Document document;
    document.pipeline = pipelineFrom(arguments.pipeline.value_or(""));
    dropUnusedStages(document);
    if (document.pipeline.empty())
        refuse("pipeline", "it has no stages");
    loadFiles(document);
    return CoordinateMap(lowerGeometry(document.pipeline, source));
}

} // namespace

ExitStatus unmap(const Context& context) {
    const Arguments& arguments = context.arguments;
    const boxes::UnmapOptions options{
        arguments.minScore ? parseNumber(*arguments.minScore, "--min-score") : 0, arguments.merge,
        !arguments.noClip};
    if (!(options.minScore >= 0))
        refuse("--min-score", "it must be 0 or more, not ", options.minScore);
    const Index imageId = arguments.imageId ? parseCount(*arguments.imageId, "--image-id") : 0;
    const CoordinateMap map = coordinateMapOf(arguments);
    const Path output = arguments.output.value_or("");
    requireWritable(output, overwriteOf(arguments));

    const boxes::Detections detections = boxes::readDetections(arguments.files.front());
    const boxes::Unmapped unmapped = boxes::unmap(detections, map, options, stopIfInterrupted);
    const Index lostShapes =
        boxes::writeResults(output, overwriteOf(arguments), detections, unmapped, map, imageId);

    std::vector<std::string> warnings = unmapped.doubts;
    if (lostShapes > 0)
        warnings.push_back(boxes::describeLostShapes(lostShapes));
    for (const std::string& warning : warnings)
        context.err << warning << '\n';
    context.out << boxes::describe(unmapped, map) << '\n';
    context.err << "wrote " << output.string() << '\n';
    context.report = {{"output", output.string()},
                      {"items", map.output().batch},
                      {"read", detections.all.size()},
                      {"written", unmapped.boxes().size()},
                      {"below_score", unmapped.belowScore},
                      {"outside", unmapped.outside},
                      {"seam_objects", unmapped.seamObjects},
                      {"seam_boxes", unmapped.seamBoxes},
                      {"warnings", warnings}};
    return kDone;
}

} // namespace warplens::cli
