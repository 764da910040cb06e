#include "app/report/chapters.h"

#include "app/audit/level_rule.h"
#include "app/audit/unlikeness.h"
#include "app/explain/agreement.h"
#include "app/explain/headline.h"
#include "app/explain/limits.h"
#include "app/explain/value_map.h"
#include "app/report/findings.h"
#include "gpu/core/number_text.h"

#include <numeric>
#include <set>

namespace warplens::report {
namespace {

using explain::Explanation;

/// Ends a sentence with the causes, if there are any.
std::string withCauses(const std::string& start, const std::string& subject,
                       const std::optional<Explanation>& explanation) {
    if (!explanation || explanation->causes().empty())
        return start + '.';
    return fmt::format("{}: {}.", start, explain::headlineOf(subject, *explanation));
}

std::optional<Pipeline> fittedStages(const std::optional<Explanation>& explanation) {
    return explanation && explanation->answer ? std::optional(explanation->answer->pipeline)
                                              : std::nullopt;
}

/// `subject` is the side that the explanation is of.
Headline sessionHeadline(const Verdict& verdict, const std::string& subject,
                         const std::optional<Explanation>& explanation) {
    const DiffStatistics& statistics = verdict.statistics;
    const std::string pixels = countOf(statistics.pixels(), "pixel");
    Headline headline{verdict.passed() ? Tone::Agrees : Tone::Fault,
                      verdict.passed() ? "A and B agree."
                                       : withCauses("A and B differ", subject, explanation),
                      {},
                      verdict.bound};
    if (verdict.bias)
        headline.details.push_back(verdict.bias->describe("A", "B") + '.');
    if (statistics.mismatches() > 0)
        headline.details.push_back(fmt::format("{} of {} {} beyond the bound.",
                                               formatCount(statistics.mismatches()), pixels,
                                               statistics.mismatches() == 1 ? "lies" : "lie"));
    else if (statistics.count(DiffClass::Equal) == statistics.pixels())
        headline.details.push_back(fmt::format("They are equal in all of {}.", pixels));
    else
        headline.details.push_back(
            fmt::format("Of {}, none lies beyond the bound. The largest error is {}.", pixels,
                        formatNumber(statistics.maxError, 4)));
    return headline;
}

Headline guessHeadline(const std::string& subject, const std::optional<Explanation>& explanation) {
    const explain::Impression impression = explanation
                                               ? explain::impressionOf(subject, *explanation)
                                               : explain::Impression{"There is no verdict"};
    return {impression.weight == explain::Impression::Weight::Faulty ? Tone::Fault
                                                                     : Tone::Undecided,
            impression.headline + (impression.headline.ends_with('.') ? "" : "."),
            {"Nobody said what was meant, so the stages are a guess that was made from the output "
             "itself."}};
}

Headline meantHeadline(const OutputCase& given, const Pipeline& meant, Backend& cpu) {
    const explain::Agreement agreement =
        explain::agreementOf(given.source.image, meant, *given.output.image, cpu);
    const bool passes = agreement.passes(given.isExact);
    return {passes ? Tone::Agrees : Tone::Fault,
            passes ? "B is what was meant."
                   : withCauses("B is not what was meant", "it", given.explanation),
            {explain::describe(agreement, given.isExact).text},
            meantBound(given.isExact)};
}

/// With nothing meant, the verdict is whether the output is understood.
Headline fitHeadline(const Explanation& explanation) {
    const bool isExplained = explanation.verdict == explain::Conclusion::Explained;
    const bool hasFault = !explanation.causes().empty();
    return {hasFault      ? Tone::Fault
            : isExplained ? Tone::Agrees
                          : Tone::Undecided,
            hasFault               ? withCauses("B shows a likely fault", "it", explanation)
            : isExplained          ? "B is explained: the pipeline of A gives its pixels."
            : explanation.hasFit() ? "B is nearly explained by the pipeline of A."
                                   : "B is not explained.",
            {},
            explanation.answer ? "The pictures hold B against the fit, to one level of the source."
                               : ""};
}

/// Failures come first, and among them the largest errors.
std::vector<std::size_t> pairsFromTheWorst(const std::vector<PairRow>& rows) {
    std::vector<std::size_t> order(rows.size());
    std::iota(order.begin(), order.end(), 0);
    const auto badnessOf = [&](std::size_t i) {
        return std::pair(!rows[i].failure.empty(), rows[i].largestError.value_or(HUGE_VAL));
    };
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return badnessOf(a) > badnessOf(b); });
    return order;
}

} // namespace

std::string meantBound(bool isExact) {
    return isExact ? "Only what the output's type loses."
                   : fmt::format("One level of the source, beyond what the output's type loses, "
                                 "and a mean difference within {} of a level.",
                                 explain::limits::kMostLean);
}

void holdToMeant(Document& document, int side, bool isExact) {
    const audit::Task task(document.source.image, document.computedBy(1 - side));
    const Image& output = *document.sides[side].file.image;
    Tolerance tolerance = audit::levelTolerance(task, output, side);
    if (isExact) {
        const std::vector<double> levels = audit::levelsOf(task);
        tolerance = {explain::limits::kFloatNoise * *std::max_element(levels.begin(), levels.end()),
                     2 * std::max(relativeStorageError(output.storedType),
                                  relativeStorageError(task.job().storedOutputType()))};
    }
    document.sides[side].codeTolerance = std::make_shared<const Tolerance>(tolerance);
}

std::array<SideRole, 2> sessionRoles(const Document& document,
                                     const std::optional<Explanation>& explanation) {
    std::array<SideRole, 2> roles;
    for (const int side : {0, 1}) {
        const Side& own = document.sides[side];
        if (own.code && !own.isFile())
            roles[side] = {.title = own.code->title(), .absence = "The code has not been run."};
        else if (own.code)
            roles[side].origin = "The output of " + own.code->title() + '.';
    }
    roles[document.sides[1].isFile() ? 1 : 0].found = fittedStages(explanation);
    return roles;
}

Chapter sessionChapter(const Document& document, const Exhibit& exhibit,
                       const std::optional<Explanation>& explanation) {
    Chapter chapter{document.source.path.filename(),
                    {Tone::Undecided, "A and B cannot be compared."}};
    const std::string subject = document.sides[0].isFile() ? "A" : "B";
    if (document.stagesAreGuessed)
        chapter.headline = guessHeadline(subject, explanation);
    else if (exhibit.verdict)
        chapter.headline = sessionHeadline(*exhibit.verdict, subject, explanation);
    else if (!exhibit.problem.empty())
        chapter.headline = {Tone::Fault,
                            withCauses("A and B cannot be compared", subject, explanation),
                            {exhibit.problem + '.'}};
    for (const Side& side : document.sides)
        chapter.title += side.isFile() ? " → " + side.file.path.filename().string() : "";
    if (explanation) {
        chapter.headline.details.push_back(explanation->summary);
        chapter.body = explainedFindings(*explanation, chapter.headline);
    }
    chapter.body += exhibit.sections;
    return chapter;
}

Chapter outputChapter(const OutputCase& given, Backends& backends, const Progress& progress) {
    const std::optional<Pipeline> fit = fittedStages(given.explanation);
    Chapter chapter{
        given.source.path.filename().string() + " → " + given.output.path.filename().string(),
        given.meant ? meantHeadline(given, *given.meant, backends.nearest(BackendKind::Cpu))
                    : fitHeadline(given.explanation.value())};
    if (given.explanation) {
        chapter.headline.details.push_back(given.explanation->summary);
        chapter.body = explainedFindings(*given.explanation, chapter.headline);
    }

    Document document;
    document.source = given.source;
    document.pipeline = given.meant.value_or(fit.value_or(Pipeline{}));
    document.sides = {Side{BackendKind::Cpu}, Side{.file = given.output}};
    std::array<SideRole, 2> roles{SideRole{given.meant ? "What was meant" : "The best fit"},
                                  SideRole{.found = given.meant ? fit : std::nullopt}};
    if (given.meant || fit)
        holdToMeant(document, 1, given.isExact);
    else
        roles[0].absence = "No pipeline was found that comes near B.";
    const auto isCalm =
        given.meant ? std::optional(chapter.headline.tone == Tone::Agrees) : std::nullopt;
    chapter.body += exhibitOf(document, {roles, isCalm}, backends, progress).sections;
    return chapter;
}

std::vector<std::size_t> pairsToDetail(const std::vector<PairRow>& rows) {
    constexpr std::size_t kMostDetailed = 3;
    std::vector<std::size_t> firstOfKind;
    std::vector<std::size_t> others;
    std::set<std::string> kinds;
    const std::vector<std::size_t> order = pairsFromTheWorst(rows);
    for (const std::size_t i : order) {
        if (rows[i].isReadable && (!rows[i].failure.empty() || i == order.front()))
            (kinds.insert(rows[i].failure).second ? firstOfKind : others).push_back(i);
    }
    firstOfKind.insert(firstOfKind.end(), others.begin(), others.end());
    firstOfKind.resize(std::min(firstOfKind.size(), kMostDetailed));
    return firstOfKind;
}

Chapter pairsChapter(const std::string& title, const std::vector<PairRow>& rows,
                     const Pipeline& meant, bool isExact) {
    Html table;
    Html details;
    Index failures = 0;
    for (const std::size_t i : pairsFromTheWorst(rows)) {
        const PairRow& row = rows[i];
        const bool passed = row.failure.empty();
        const std::string anchor = fmt::format("pair-{}", i);
        failures += passed ? 0 : 1;
        table +=
            markup(R"(<tr><td><span class="tag {}">{}</span></td><td>{}</td>)"
                   "<td class=\"number\">{}</td><td>{}</td></tr>\n",
                   passed ? "agrees" : "fault", passed ? "passed" : "failed",
                   row.details ? markup(R"(<a href="#{}">{}</a>)", anchor, row.name) : row.name,
                   row.largestError ? formatNumber(*row.largestError, 4) : "", row.failure);
        if (row.details)
            details += markup(R"(<div id="{}">{}</div>)", anchor, nested(*row.details));
    }
    const std::string pairs = countOf(std::ssize(rows), "pair");
    Chapter chapter{title,
                    {failures == 0 ? Tone::Agrees : Tone::Fault,
                     failures == 0
                         ? fmt::format("{} of {} passed.", formatCount(std::ssize(rows)), pairs)
                         : fmt::format("{} of {} failed.", formatCount(failures), pairs),
                     {"Each output was held against what was meant: " + stagesText(meant)},
                     meantBound(isExact)}};
    chapter.body = section(
        "All pairs, from the worst",
        markup(R"(<div class="card long"><table class="list"><thead><tr><th>Result</th>)"
               R"(<th>Pair</th><th class="number">Largest error</th><th>Causes</th></tr></thead>)"
               "\n{}</table></div>",
               table));
    chapter.body += details;
    return chapter;
}

} // namespace warplens::report
