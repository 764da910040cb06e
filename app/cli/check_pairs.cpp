// check: sources and outputs against the pipeline that was meant.

#include "app/cli/file_pairs.h"
#include "app/cli/junit.h"
#include "app/cli/progress_line.h"
#include "app/cli/report_option.h"
#include "app/cli/settings.h"
#include "app/explain/agreement.h"
#include "app/text/format.h"
#include "gpu/core/contains.h"
#include "gpu/core/number_text.h"
#include "gpu/core/parallel.h"
#include "gpu/pipeline/text.h"

#include <mutex>

namespace warplens::cli {
namespace {

struct PairResult {
    TestCase test;
    std::optional<double> largestError{};
    std::vector<std::string> causes{};
    /// What is said of each cause.
    std::vector<std::string> reasons{};
    /// Of a pair that differs, without the residual map, which is large.
    std::optional<explain::Explanation> explanation{};

    [[nodiscard]] bool passed() const { return test.failure.empty(); }
};

void diagnose(const explain::Question& question, const explain::Agreement& agreement, Backend& cpu,
              PairResult& result) {
    explain::Explanation explanation = explain::explainOutput(question, cpu, stopIfInterrupted);
    result.causes = explanation.causes();
    result.test.failure = result.causes.empty() ? "no cause was found"
                                                : fmt::format("{}", fmt::join(result.causes, ", "));
    if (result.causes.empty())
        result.reasons = {explain::describe(agreement, question.isExact).text, explanation.summary};
    result.test.details = explanation.summary;
    for (std::size_t i = 0; i < explanation.findings.size(); ++i) {
        const explain::Finding& finding = explanation.findings[i];
        if (!finding.cause.empty())
            result.reasons.push_back(finding.text);
        result.test.details += fmt::format("\n\n{}\n{}", finding.text, explanation.codeToShow(i));
    }
    explanation.residual = {};
    result.explanation = std::move(explanation);
}

PairResult checkPair(const FilePair& pair, const Arguments& arguments, const Pipeline& meant,
                     Backend& cpu) {
    PairResult result{{pair.name, 0, pair.problem}};
    if (!pair.problem.empty())
        return result;
    const auto start = std::chrono::steady_clock::now();
    try {
        const InputFile source = loadQuietly(arguments, pair.source);
        const InputFile output = loadOutput(arguments, pair.output, source, meant);
        const explain::Agreement agreement =
            explain::agreementOf(source.image, meant, *output.image, cpu);
        if (agreement.otherShape.empty())
            result.largestError = agreement.largestError;
        if (!agreement.passes(arguments.exact))
            diagnose({source.image, output.image, {}, {}, meant, arguments.exact}, agreement, cpu,
                     result);
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Cancelled)
            throw;
        result.test.failure = error.what();
    }
    result.test.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return result;
}

void printResult(const PairResult& result, std::ostream& out) {
    out << (result.passed() ? "ok      " : "FAILED  ") << result.test.name;
    if (result.largestError)
        out << "  max error " << formatNumber(*result.largestError, 4);
    out << (result.passed() ? "" : "  ") << result.test.failure << '\n';
}

Json resultJson(const FilePair& pair, const PairResult& result) {
    const auto named = [](const Path& path) { return path.empty() ? Json() : Json(path.string()); };
    return {
        {"source", named(pair.source)},
        {"output", named(pair.output)},
        {"passed", result.passed()},
        {"max_error", result.largestError ? Json(*result.largestError) : Json()},
        {"causes", result.causes},
        {"error", result.passed() || !result.reasons.empty() ? Json() : Json(result.test.failure)}};
}

/// A fault of the code shows in every pair, so each is put into words once.
void printReasons(const std::vector<PairResult>& results, std::ostream& out) {
    std::vector<std::vector<std::string>> told;
    for (const PairResult& result : results) {
        if (result.reasons.empty() || contains(told, result.causes))
            continue;
        told.push_back(result.causes);
        out << '\n' << result.test.name << ":\n";
        for (const std::string& reason : result.reasons)
            out << "! " << reason << '\n';
    }
}

report::Chapter chapterOfPairs(const Context& context, const Pipeline& meant,
                               const std::vector<FilePair>& pairs,
                               const std::vector<PairResult>& results) {
    const Arguments& arguments = context.arguments;
    const std::vector<Path> given(arguments.files.begin(), arguments.files.end());
    std::vector<report::PairRow> rows;
    rows.reserve(results.size());
    for (const PairResult& result : results)
        rows.push_back({result.test.name, result.largestError,
                        report::withoutFolders(result.test.failure, given),
                        result.passed() || result.explanation});
    for (const std::size_t i : report::pairsToDetail(rows)) {
        const InputFile source = loadQuietly(arguments, pairs[i].source);
        rows[i].details =
            report::outputChapter({source, loadOutput(arguments, pairs[i].output, source, meant),
                                   meant, arguments.exact, results[i].explanation},
                                  context.backends, stopIfInterrupted);
    }
    if (const auto& only = rows.front().details; only && !std::filesystem::is_directory(given[0]))
        return *only;
    const auto lastPartOf = [](const Path& path) {
        return std::filesystem::weakly_canonical(path).filename().string();
    };
    return report::pairsChapter(lastPartOf(given[0]) + " → " + lastPartOf(given[1]), rows, meant,
                                arguments.exact);
}

} // namespace

ExitStatus checkPairs(const Context& context) {
    const Arguments& arguments = context.arguments;
    if (!arguments.meant || arguments.files.size() != 2)
        refuse("check", "give a session, or else the sources, the outputs and --meant");
    if (arguments.junit)
        requireWritable(*arguments.junit, overwriteOf(arguments));
    requireReportPath(arguments);
    const Pipeline meant = meantStages(arguments);
    const std::vector<FilePair> pairs =
        pairFiles(arguments.files[0], arguments.files[1], arguments.rawShape.has_value());
    std::vector<Path> inputs = report::pathsNamedBy({.pipeline = meant});
    for (const FilePair& pair : pairs)
        inputs.insert(inputs.end(), {pair.source, pair.output});
    requireReportPath(arguments, inputs);
    Backend& cpu = context.backends.nearest(BackendKind::Cpu);

    std::vector<PairResult> results(pairs.size());
    {
        ProgressLine line(context.err);
        const Progress progress = line.reporter();
        std::mutex mutex;
        double done = 0;
        parallelFor(std::ssize(pairs), 1, [&](Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                results[i] = checkPair(pairs[i], arguments, meant, cpu);
                const std::lock_guard lock(mutex);
                progress(++done / static_cast<double>(pairs.size()));
            }
        });
    }

    const auto failures = std::count_if(results.begin(), results.end(),
                                        [](const PairResult& one) { return !one.passed(); });
    context.report = {{"passed", failures == 0}, {"results", Json::array()}};
    std::vector<TestCase> tests;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        printResult(results[i], context.out);
        context.report["results"].push_back(resultJson(pairs[i], results[i]));
        tests.push_back(results[i].test);
    }
    printReasons(results, context.out);
    context.out << fmt::format("\n{} of {} passed.\n", std::ssize(pairs) - failures,
                               countOf(std::ssize(pairs), "pair"));
    if (arguments.junit) {
        AtomicFile file(*arguments.junit, overwriteOf(arguments));
        file.write(junitXml(formatPipeline(meant), tests));
        file.commit();
    }
    if (arguments.report)
        writeAskedReport(context, "check", chapterOfPairs(context, meant, pairs, results));
    return failures == 0 ? kDone : kComparisonFailed;
}

} // namespace warplens::cli
