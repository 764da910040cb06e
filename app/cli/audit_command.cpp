// audit: the user's own code against the pipeline that was meant.

#include "app/audit/audit.h"
#include "app/cli/given_session.h"
#include "app/cli/progress_line.h"
#include "app/cli/report_option.h"
#include "app/cli/settings.h"
#include "app/code/toolchain.h"
#include "app/document/pipeline_file.h"
#include "app/document/session.h"
#include "app/report/audit_example.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

namespace warplens::cli {
namespace {

/// The session's code, if one is named, with the options on top.
CodeSettings codeSettingsOf(const Arguments& arguments, CodeSettings code) {
    for (const std::string& name : code.files.empty() && code.command.empty()
                                       ? arguments.files
                                       : std::vector<std::string>{}) {
        const std::size_t colon = name.rfind(".py:");
        code.files.emplace_back(colon == std::string::npos ? name : name.substr(0, colon + 3));
        if (colon != std::string::npos)
            code.entry = name.substr(colon + 4);
        if (!isCodeFile(code.files.back()) ||
            (code.files.size() > 1 && (code.isPython() || code.files.back().extension() == ".py")))
            refuse(name, "give .cu and .cpp files, or one script.py:function, or one session");
    }
    code.command = arguments.command.value_or(code.command);
    if (code.files.empty() == code.command.empty())
        refuse("audit", "give the code's files, or else --command");
    code.entry = arguments.entry.value_or(code.entry);
    for (const std::string& bind : arguments.binds) {
        const std::size_t equals = bind.find('=');
        if (equals == std::string::npos || trimmed(bind.substr(equals + 1)).empty())
            refuse("--bind", "it takes NAME=VALUE, and not \"", printable(bind), '"');
        code.binds[std::string(trimmed(bind.substr(0, equals)))] = trimmed(bind.substr(equals + 1));
    }
    code.includeFolders.insert(code.includeFolders.end(), arguments.includeFolders.begin(),
                               arguments.includeFolders.end());
    code.defines.insert(code.defines.end(), arguments.defines.begin(), arguments.defines.end());
    if (arguments.feed && *arguments.feed != "rgb" && *arguments.feed != "bgr")
        refuseChoice(*arguments.feed, {"rgb", "bgr"}, "--feed");
    code.feedsBgr = arguments.feed ? *arguments.feed == "bgr" : code.feedsBgr;
    return code;
}

code::Limits limitsOf(const Arguments& arguments) {
    const auto amount = [](const Text& given, const char* option, double unit, double usual) {
        const double number = given ? parseNumber(*given, option) : usual / unit;
        if (!(number > 0 && number <= 100'000))
            refuse(option, "it must be above 0 and at most 100000");
        return number * unit;
    };
    const code::Limits usual;
    return {amount(arguments.timeLimit, "--time-limit", 1, usual.seconds),
            amount(arguments.memoryLimit, "--memory-limit", 1e9, usual.bytes)};
}

bool wantsGpu(const Context& context, const CodeSettings& code) {
    const BackendChoice choice = parseBackendChoice(context.arguments.backend.value_or("auto"));
    if (code.files.empty() || code.isPython() ||
        choice.value_or(BackendKind::Cuda) != BackendKind::Cuda)
        return false;
    if (choice)
        context.backends.require(choice);
    if (!context.backends.whyUnavailable(BackendKind::Cuda).empty())
        return false;
    if (code::findNvcc())
        return true;
    if (choice)
        throw Error(ErrorKind::Device, std::string(code::kNoNvcc));
    context.err << code::kNoNvcc << '\n';
    return false;
}

std::string placeOf(const code::SourceLine& where) {
    const std::string near = std::filesystem::proximate(where.file);
    return fmt::format("{}:{}", near.starts_with("..") ? where.file.string() : near, where.line);
}

void printReport(const audit::Report& report, std::ostream& out) {
    const audit::Description& code = report.code;
    out << "Entry: " << code.entry
        << (code.where.file.empty() ? "" : "  (" + placeOf(code.where) + ')') << '\n';
    std::size_t width = 0;
    for (const audit::BoundParameter& parameter : code.parameters)
        width = std::max(width, parameter.name.size());
    for (const audit::BoundParameter& parameter : code.parameters)
        out << fmt::format("    {:{}} = {}\n", parameter.name, width, parameter.value);
    for (const audit::Finding& finding : report.findings) {
        out << fmt::format("\n! {}{}\n  {}\n  The smallest case that shows it has a source of {} "
                           "and an output of {}.\n",
                           finding.cause,
                           finding.where.file.empty() ? "" : " at " + placeOf(finding.where),
                           finding.text, finding.sourceSize, finding.outputSize);
        for (const std::string_view line : splitAny(finding.code, "\n"))
            out << "      " << line << '\n';
    }
    for (const std::string& question : report.questions)
        out << "\n? " << question << '\n';
    out << '\n';
    for (const auto* notes : {&code.notes, &report.notes}) {
        for (const std::string& note : *notes)
            out << "- " << note << '\n';
    }
    if (report.times)
        out << "- " << audit::timesText(*report.times) << '\n';
    out << report.summary() << '\n';
}

Json auditJson(const audit::Report& report) {
    Json json{{"passed", report.passed()},
              {"summary", report.summary()},
              {"entry", report.code.entry},
              {"binding", Json::object()},
              {"ran_on", nameOf(report.code.ranOn)},
              {"causes", report.causes()},
              {"findings", Json::array()},
              {"questions", report.questions},
              {"notes", report.code.notes},
              {"entries", report.code.entries},
              {"cases", report.cases}};
    for (const audit::BoundParameter& parameter : report.code.parameters)
        json["binding"][parameter.name] = parameter.value;
    for (const audit::Finding& finding : report.findings) {
        const bool hasLine = !finding.where.file.empty();
        json["findings"].push_back({{"cause", finding.cause},
                                    {"text", finding.text},
                                    {"code", finding.code},
                                    {"source_size", toJson(finding.sourceSize)},
                                    {"output_size", toJson(finding.outputSize)},
                                    {"file", hasLine ? Json(finding.where.file.string()) : Json()},
                                    {"line", hasLine ? Json(finding.where.line) : Json()}});
    }
    for (const std::string& note : report.notes)
        json["notes"].push_back(note);
    if (report.times)
        json["microseconds"] = {{"code", report.times->theirMicroseconds},
                                {"warplens", report.times->ourMicroseconds},
                                {"source_size", toJson(report.times->sourceSize)}};
    return json;
}

void saveAsSession(const Arguments& arguments, Document document) {
    if (document.source.path.empty())
        document.source.path = "sample:chart";
    if (document.pipeline.empty())
        document.pipeline = pipelineFrom("sample swirl");
    saveSession(arguments.saveSession.value_or(""), document, overwriteOf(arguments));
}

} // namespace

ExitStatus auditCode(const Context& context) {
    const Arguments& arguments = context.arguments;
    if (arguments.saveSession)
        requireWritable(*arguments.saveSession, overwriteOf(arguments));
    requireReportPath(arguments);
    Document document;
    CodeSettings code;
    std::optional<GivenSession> session;
    if (arguments.files.size() == 1 && givesSession(arguments.files.front())) {
        document = session.emplace(arguments, arguments.files.front()).document();
        const std::optional<int> side = document.codeSide();
        if (!side)
            refuse(arguments.files.front(), "neither of its sides is code");
        dropUnusedStages(document);
        loadFiles(document);
        code = document.sides[*side].code.value();
        document.pipeline = document.computedBy(1 - *side);
    } else if (!arguments.meant) {
        refuse("audit", "say what the code should do with --meant, such as --meant 'yolo 640x640'");
    }
    code = codeSettingsOf(arguments, code);
    if (arguments.meant)
        document.pipeline =
            trimmed(*arguments.meant) == "grid_sample" ? Pipeline{} : meantStages(arguments);
    if (arguments.source)
        document.source = loadInput(context, *arguments.source);
    document.sides = {Side{}, Side{.code = code}};
    requireReportPath(arguments, report::pathsNamedBy(document));

    const audit::Request request{document.pipeline, document.source.image, arguments.exact};
    const std::unique_ptr<audit::Subject> subject =
        audit::makeSubject(code, limitsOf(arguments), wantsGpu(context, code));
    audit::Report report;
    std::optional<audit::Task> own;
    {
        ProgressLine line(context.err);
        subject->load(stopIfInterrupted);
        own = audit::bindTo(*subject, request, stopIfInterrupted);
        requireReportPath(arguments, subject->description().files);
        report = audit::audit(*subject, request, *own, line.reporter());
    }
    printReport(report, context.out);
    context.report = auditJson(report);
    if (arguments.saveSession)
        saveAsSession(arguments, document);
    if (arguments.report) {
        const Document example =
            report::withAuditExample(document, *subject, request, *own, report, stopIfInterrupted);
        writeAskedReport(
            context, "audit",
            report::auditChapter(example, request, report, context.backends, stopIfInterrupted));
    }
    return report.passed() ? kDone : report.findings.empty() ? kBadInput : kComparisonFailed;
}

} // namespace warplens::cli
