// check: the window's verdict on a session.

#include "app/cli/given_session.h"
#include "app/cli/report_option.h"
#include "app/cli/verdict.h"
#include "gpu/core/number_text.h"

namespace warplens::cli {
namespace {

/// Of a file, as it stands, against the stages of the other side.
std::optional<explain::Explanation> explainFileSide(const Comparison& comparison,
                                                    Backends& backends) {
    const Document& document = comparison.document();
    const int side = document.sides[1].isFile() ? 1 : 0;
    const Side& own = document.sides[side];
    if (!own.isFile() || own.pipeline || document.sides[1 - side].isFile() ||
        comparison.job().sheet())
        return std::nullopt;
    const Pipeline stages = document.computedBy(1 - side);
    if (stages.empty() || !explain::isQuickToSearch(*document.source.image, *own.file.image))
        return std::nullopt;
    // A frame can only be searched with its decoding.
    const bool isMeant = !document.stagesAreGuessed || firstOn<stage::Yuv>(stages);
    return explain::explainOutput({document.source.image,
                                   own.file.image,
                                   {},
                                   {},
                                   isMeant ? std::optional(stages) : std::nullopt,
                                   true},
                                  backends.nearest(BackendKind::Cpu), stopIfInterrupted);
}

ExitStatus compareWithReport(const Context& context, const Comparison& comparison) {
    const Document& document = comparison.document();
    const Sweep all = report::sweepForExhibit(comparison, context.backends, stopIfInterrupted);
    const auto explanation = all.verdict.passed() && !document.stagesAreGuessed
                                 ? std::nullopt
                                 : explainFileSide(comparison, context.backends);
    const report::Exhibit exhibit =
        report::exhibitOf(document, {report::sessionRoles(document, explanation), {}, &all},
                          context.backends, stopIfInterrupted);
    const ExitStatus status =
        reportVerdict(context, all.verdict,
                      {comparison.label(0, all.backends[0]), comparison.label(1, all.backends[1])});
    writeAskedReport(context, "check", report::sessionChapter(document, exhibit, explanation));
    return status;
}

} // namespace

ExitStatus check(const Context& context) {
    const Arguments& arguments = context.arguments;
    if (arguments.meant || arguments.files.size() > 1)
        return checkPairs(context);
    requireReportPath(arguments);
    const GivenSession session(arguments, arguments.files.front());
    Document document = session.document();
    requireReportPath(arguments, report::pathsNamedBy(document));
    if (arguments.tolerance)
        document.tolerance = parseNumber(*arguments.tolerance, "tolerance");
    if (arguments.backend) {
        const BackendChoice wanted = parseBackendChoice(*arguments.backend);
        context.backends.require(wanted);
        document.sides[document.sides[0].isFile() ? 1 : 0].backend = wanted;
    }
    dropUnusedStages(document);
    loadFiles(document);
    for (const InputFile& file : document.files())
        context.err << file.path.string() << ": " << file.image->describe() << '\n';
    // The window would show another backend's result under that one's name. A script must not be
    // told that CUDA passed when it never ran.
    for (const int side : {0, 1}) {
        if (!document.sides[side].isFile())
            context.backends.require(document.sides[side].backend);
    }
    const Comparison comparison(document);
    const auto compare = [&] {
        return arguments.report ? compareWithReport(context, comparison)
                                : reportComparison(context, comparison);
    };
    const bool namesCuda = document.sides[0].backend == BackendKind::Cuda ||
                           document.sides[1].backend == BackendKind::Cuda;
    const ExitStatus status = namesCuda ? compare() : context.backends.withFallback(compare);
    if (!document.stagesAreGuessed)
        return status;
    context.report.update(Json{{"passed", false}, {"guessed", true}});
    context.out << "This is no pass: the session's stages were guessed from its output. Say what "
                   "was meant in the window, or use --meant.\n";
    return kComparisonFailed;
}

} // namespace warplens::cli
