// The commands that compute no image: devices, matrix and diff.

#include "app/cli/settings.h"
#include "app/cli/verdict.h"
#include "app/engine/file_diff.h"
#include "app/io/write.h"
#include "app/render/heatmap.h"
#include "app/text/matrix_text.h"
#include "app/text/numbers.h"

#include <algorithm>
#include <iomanip>

namespace warplens::cli {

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
    const WarpSettings settings = warpSettings(context.arguments);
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
    const InputFile first = loadInput(context, arguments.files[0]);
    const InputFile second = loadInput(context, arguments.files[1]);
    const SharedImage& a = first.image;
    const SharedImage& b = second.image;
    if (a->pixels.shape() != b->pixels.shape())
        refuse(arguments.files[1], "its shape is ",
               formatDimensions(dimensionsOf(b->pixels.shape(), b->layout)), " as ",
               nameOf(b->layout), ", but that of ", arguments.files[0], " is ",
               formatDimensions(dimensionsOf(a->pixels.shape(), a->layout)), " as ",
               nameOf(a->layout));
    const double tolerance = arguments.tolerance ? parseNumber(*arguments.tolerance, "tolerance")
                                                 : fileTolerance(*a, *b);
    if (!(tolerance >= 0))
        refuse("tolerance", "it must be 0 or more");

    const Diff result = diffFiles(first, second, tolerance);
    if (arguments.heatmap)
        writeImage(
            *arguments.heatmap,
            toImage(renderHeatmap(result.map, HeatmapMode::Absolute, result.statistics.maxError)),
            overwriteOf(arguments));
    context.report["tolerance"] = tolerance;
    return reportVerdict(context, result.statistics);
}

} // namespace warplens::cli
