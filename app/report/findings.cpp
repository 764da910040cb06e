#include "app/report/findings.h"

#include "app/code/project_files.h"
#include "gpu/core/contains.h"

#include <sstream>

namespace warplens::report {
namespace {

Html findingCard(const char* tone, const std::string& tag, const std::string& place,
                 const std::string& text, const Html& more, const std::string& fix) {
    return markup(R"(<div class="card finding {}"><h3><span class="tag">{}</span><code>{}</code>)"
                  "</h3><p>{}</p>{}{}</div>\n",
                  tone, tag, place, text, more,
                  fix.empty() ? Html()
                              : markup(R"(<p class="label">The fix</p><pre>{}</pre>)", fix));
}

Html listOfFacts(const Html& items) {
    return items.empty() ? Html() : markup("<ul>{}</ul>\n", items);
}

std::string nameAndLine(const code::SourceLine& where) {
    return where.file.empty() ? ""
                              : fmt::format("{}:{}", where.file.filename().string(), where.line);
}

Html linesAround(const code::SourceLine& where) {
    constexpr int kLinesEachWay = 3;
    constexpr std::size_t kLongestLine = 300;
    if (std::error_code gone; !std::filesystem::is_regular_file(where.file, gone))
        return {};
    std::istringstream source(code::readSource(where.file));
    Html lines;
    std::string line;
    for (int number = 1; number <= where.line + kLinesEachWay && std::getline(source, line);
         ++number) {
        if (number == 1 && line.starts_with("\xEF\xBB\xBF"))
            line.erase(0, 3);
        if (line.ends_with('\r'))
            line.pop_back();
        if (number >= where.line - kLinesEachWay)
            lines += markup("<span{}><i>{}</i>{}{}\n</span>",
                            number == where.line ? markup(R"( class="blamed")") : Html(),
                            std::to_string(number), line.substr(0, kLongestLine),
                            line.size() > kLongestLine ? "…" : "");
    }
    return lines.empty() ? Html() : markup(R"(<pre class="excerpt">{}</pre>)", lines);
}

} // namespace

Html explainedFindings(const explain::Explanation& explanation, const Headline& headline) {
    Html cards;
    Html facts;
    for (std::size_t i = 0; i < explanation.findings.size(); ++i) {
        const explain::Finding& finding = explanation.findings[i];
        // A plain fact's code repeats what B does, and would be taken for a fix. So it is shown
        // only where the text leads into it.
        if (!finding.cause.empty())
            cards += findingCard("fault", finding.cause, "", finding.text, {},
                                 explanation.codeToShow(i));
        else if (finding.text.ends_with(':'))
            facts += markup("<li>{}<pre>{}</pre></li>", finding.text, finding.fix);
        else if (!contains(headline.details, finding.text))
            facts += markup("<li>{}</li>", finding.text);
    }
    return section("Findings", cards += listOfFacts(facts));
}

Html auditedFindings(const audit::Report& audited) {
    const auto tidy = [&](const std::string& text) {
        return withoutFolders(text, audited.code.files);
    };
    Html cards;
    for (const audit::Finding& finding : audited.findings) {
        Html more = linesAround(finding.where);
        more += markup(R"(<p class="quiet">The smallest case that shows it has a source of {} and )"
                       "an output of {}.</p>",
                       fmt::to_string(finding.sourceSize), fmt::to_string(finding.outputSize));
        cards += findingCard("fault", finding.cause, nameAndLine(finding.where), tidy(finding.text),
                             more, finding.code);
    }
    for (const std::string& question : audited.questions)
        cards += findingCard("undecided", "question", "", tidy(question), {}, "");
    Html facts;
    for (const auto* notes : {&audited.code.notes, &audited.notes}) {
        for (const std::string& note : *notes)
            facts += markup("<li>{}</li>", tidy(note));
    }
    if (audited.times)
        facts += markup("<li>{}</li>", audit::timesText(*audited.times));
    return section("Findings", cards += listOfFacts(facts));
}

Html bindingTable(const audit::Description& code) {
    Html rows;
    for (const audit::BoundParameter& one : code.parameters)
        rows +=
            markup("<tr><td><code>{}</code></td><td><code>{}</code></td><td><code>{}</code></td>"
                   "<td class=\"quiet\">{}</td></tr>\n",
                   one.name, one.type, one.value,
                   one.isUsersOwn                      ? "given"
                   : one.doubt == binding::Doubt::None ? "worked out"
                                                       : "guessed");
    const std::string place = nameAndLine(code.where);
    const Html table = markup(R"(<div class="card long"><table class="list"><tr><th>Parameter</th>)"
                              "<th>Type</th><th>Value</th><th></th></tr>{}</table></div>",
                              rows);
    return section("The binding",
                   markup("<p>The entry is <code>{}</code>{}.</p>{}",
                          code.files.empty() ? Path(code.entry).filename().string() : code.entry,
                          place.empty() ? Html() : markup(", at <code>{}</code>", place),
                          rows.empty() ? Html() : table));
}

} // namespace warplens::report
