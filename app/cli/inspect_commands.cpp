// The commands that compute no image: devices, matrix and diff.

#include "app/cli/settings.h"
#include "app/cli/verdict.h"
#include "app/engine/side_tolerance.h"
#include "app/engine/sweep.h"
#include "app/io/write.h"
#include "app/render/heatmap.h"
#include "app/text/matrix_text.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <iomanip>

namespace warplens::cli {
namespace {

/// A batch's values are compared one to one whichever axis is the channels, so none is asked for.
/// The file's description says how it was read.
InputFile loadToCompare(const Context& context, const std::string& name) {
    return loadChannelsFirstInDoubt(
        {}, [&](const ReadOptions& reading) { return loadInput(context, name, reading); });
}

} // namespace

ExitStatus devices(const Context& context) {
    Json& list = context.report["backends"];
    for (const auto& [kind, name] : Names<BackendKind>::all) {
        const std::string problem = context.backends.whyUnavailable(kind);
        const std::string detail =
            problem.empty() ? context.backends.require(kind).device() : problem;
        list.push_back({{"name", name},
                        {"available", problem.empty()},
                        {problem.empty() ? "device" : "reason", detail}});
        context.out << std::left << std::setw(11) << name
                    << (problem.empty() ? "" : "not available: ") << detail << '\n';
    }
    const std::string automatic = nameOf(context.backends.nearest(std::nullopt).kind());
    context.report["auto"] = automatic;
    context.out << "auto chooses " << automatic << '\n';
    return kDone;
}

ExitStatus matrix(const Context& context) {
    const stage::Warp settings = matrixWarp(context.arguments);
    const Size source = parseSize(context.arguments.sourceSize.value_or(""), "source size");
    const bool invertible = settings.outputToSource(source).inverted().has_value();
    for (const auto& [convention, name] : Names<Convention>::all) {
        std::string key(name);
        std::replace(key.begin(), key.end(), '-', '_');
        context.out << std::left << std::setw(15) << name;
        if (convention == Convention::Forward && !invertible) {
            context.report[key] = nullptr;
            context.out << "none: the matrix is singular\n";
            continue;
        }
        const Affine written = settings.matrixAs(convention, source);
        context.report[key] = toJson(written);
        context.out << formatMatrix(written) << '\n';
    }
    return kDone;
}

ExitStatus diff(const Context& context) {
    const Arguments& arguments = context.arguments;
    const InputFile first = loadToCompare(context, arguments.files[0]);
    const InputFile second = loadToCompare(context, arguments.files[1]);
    const SharedImage& a = first.image;
    const SharedImage& b = second.image;
    if (a->pixels.shape() != b->pixels.shape())
        refuse(arguments.files[1], "its shape is ",
               formatDimensions(dimensionsOf(b->pixels.shape(), b->layout)), " as ",
               nameOf(b->layout), ", but that of ", arguments.files[0], " is ",
               formatDimensions(dimensionsOf(a->pixels.shape(), a->layout)), " as ",
               nameOf(a->layout));
    std::optional<double> typed;
    if (arguments.tolerance)
        typed = parseNumber(*arguments.tolerance, "tolerance");

    ErrorMap map;
    if (arguments.heatmap) {
        requireWritable(*arguments.heatmap, overwriteOf(arguments));
        requireHeatmapMemory(a->pixels.size());
        map = ErrorMap(Region::whole(a->pixels.size()));
    }
    const Verdict verdict = compareResults(
        numbersOf(*a), numbersOf(*b), {numberTypeOf(a->storedType), numberTypeOf(b->storedType)},
        typed, [&](const ErrorMap& band) {
            stopIfInterrupted(0);
            map.absorb(band);
        });
    if (arguments.heatmap)
        writeImage(*arguments.heatmap,
                   toImage(renderHeatmap(map, HeatmapMode::Absolute, verdict.statistics.maxError)),
                   overwriteOf(arguments));
    return reportVerdict(context, verdict, {arguments.files[0], arguments.files[1]});
}

} // namespace warplens::cli
