#include "app/cli/report_option.h"
#include "app/cli/settings.h"
#include "app/document/recipe_grid.h"
#include "app/document/session.h"
#include "app/explain/explain.h"
#include "app/io/read.h"
#include "app/io/write.h"
#include "app/render/heatmap.h"
#include "gpu/core/number_text.h"
#include "gpu/pipeline/text.h"

namespace warplens::cli {
namespace {

using explain::Conclusion;
using explain::Explanation;

Json matrixJson(const Homography& matrix) {
    Json rows = toJson(matrix.topRows());
    if (!matrix.isAffine())
        rows.push_back({matrix.m[6], matrix.m[7], matrix.m[8]});
    return rows;
}

Json fitJson(const Explanation& explanation, bool wanted) {
    const explain::Ties ties = wanted ? explanation.ties : explain::Ties{};
    const std::optional<explain::Answer> fit = wanted ? explanation.answer : std::nullopt;
    const auto matrix = fit ? fit->outputToSource : std::nullopt;
    Json json{{"pipeline", fit && explanation.whyNotLoadable.empty()
                               ? Json(formatPipeline(fit->pipeline))
                               : Json()},
              {"matrix", matrix ? matrixJson(*matrix) : Json()},
              {"mode", ties.mode},
              {"padding", ties.padding},
              {"arithmetic", ties.arithmetic},
              {"rounding", ties.rounding},
              {"channel_order", ties.channelOrder},
              {"behaviours", ties.behaviours},
              {"fill", fit && !fit->fill.empty() ? Json(fit->fill) : Json()},
              {"gain", fit ? Json(fit->gain) : Json()},
              {"bias", fit ? Json(fit->bias) : Json()}};
    if (fit && !matrix) {
        json["grid_units"] = ties.gridUnits;
        for (const std::string& aligned : ties.alignCorners)
            json["align_corners"].push_back(aligned == "true");
    }
    return json;
}

Json reportOf(const Explanation& explanation) {
    const bool explained = explanation.hasFit();
    Json json{{"verdict", nameOf(explanation.verdict)}, {"summary", explanation.summary}};
    json.update(fitJson(explanation, explained));
    json["causes"] = explanation.causes();
    json["defects"] = Json::array();
    for (const Box& box : explanation.defects)
        json["defects"].push_back(toJson(box));
    if (explanation.answer)
        json.update(
            Json{{"max_error", explanation.largestError}, {"rms_error", explanation.rmsError}});
    if (explanation.answer && !explained)
        json["nearest_fit"] = fitJson(explanation, true);
    json["findings"] = Json::array();
    for (const explain::Finding& finding : explanation.findings)
        json["findings"].push_back({{"text", finding.text},
                                    {"cause", finding.cause.empty() ? Json() : Json(finding.cause)},
                                    {"code", finding.fix.empty() ? Json() : Json(finding.fix)}});
    return json;
}

void printExplanation(const Explanation& explanation, std::ostream& out) {
    out << explanation.summary << '\n';
    if (explanation.answer && explanation.whyNotLoadable.empty() && explanation.hasFit())
        out << "As a pipeline: " << formatPipeline(explanation.answer->pipeline) << '\n';
    for (std::size_t i = 0; i < explanation.findings.size(); ++i) {
        const explain::Finding& finding = explanation.findings[i];
        const std::string code = explanation.codeToShow(i);
        out << '\n' << (finding.cause.empty() ? "- " : "! ") << finding.text << '\n';
        for (const std::string_view line : splitAny(code, "\n"))
            out << "      " << line << '\n';
    }
}

void writeWhatWasAsked(const Context& context, const Explanation& explanation, Document document,
                       const InputFile& output) {
    const Arguments& arguments = context.arguments;
    const Shape& shape = document.source.image->pixels.shape();
    if (arguments.writeProbe)
        writeImage(*arguments.writeProbe, explain::makeProbeImage(shape.size(), shape.channels),
                   overwriteOf(arguments));
    else if (explanation.verdict == Conclusion::Uninformative)
        context.err << "--write-probe probe.png writes a probe image of the source's size\n";
    if (!explanation.answer) {
        if (arguments.heatmap || arguments.saveSession)
            context.err << "warning: there is no fit, so no residual map or session is written\n";
        return;
    }
    if (arguments.heatmap)
        writeImage(*arguments.heatmap,
                   toImage(renderHeatmap(explanation.residual, HeatmapMode::Absolute,
                                         explanation.residualScale)),
                   overwriteOf(arguments));
    if (arguments.saveSession && !explanation.whyNotLoadable.empty()) {
        context.err << "warning: no session is written: " << explanation.whyNotLoadable << '\n';
    } else if (arguments.saveSession) {
        explain::loadAnswer(document, *explanation.answer, output);
        saveSession(*arguments.saveSession, document, overwriteOf(arguments));
    }
}

} // namespace

ExitStatus explainMismatch(const Context& context) {
    const Arguments& arguments = context.arguments;
    for (const Text& written : {arguments.heatmap, arguments.writeProbe, arguments.saveSession}) {
        if (written)
            requireWritable(*written, overwriteOf(arguments));
    }
    requireReportPath(arguments);
    explain::Question question;
    if (arguments.matrix)
        question.matrix = matrixWarp(arguments);
    if (arguments.meant)
        question.meant = meantStages(arguments);
    Document document{loadInput(context, arguments.files[0])};
    const InputFile output =
        loadOutput(arguments, arguments.files[1], document.source, question.meant);
    context.err << arguments.files[1] << ": " << output.image->describe() << '\n';
    if (arguments.grid) {
        document.pipeline = {{sampleStage(arguments)}};
        loadFiles(document);
        GridRecipe recipe = recipeOf(*document.pipeline.front().as<stage::Sample>());
        recipe.size = recipe.size.value_or(output.image->pixels.size());
        question.grid = recipe;
    }
    document.pipeline = question.meant.value_or(document.pipeline);
    requireReportPath(arguments, report::pathsNamedBy(document));
    question.source = document.source.image;
    question.output = output.image;
    const Explanation explanation = explain::explainOutput(
        question, context.backends.nearest(BackendKind::Cpu), stopIfInterrupted);
    printExplanation(explanation, context.out);
    context.report = reportOf(explanation);
    writeWhatWasAsked(context, explanation, document, output);
    if (arguments.report)
        writeAskedReport(
            context, "explain",
            report::outputChapter({document.source, output, question.meant, false, explanation},
                                  context.backends, stopIfInterrupted));
    return explanation.verdict == Conclusion::Explained ? kDone : kComparisonFailed;
}

} // namespace warplens::cli
