#include "app/report/page.h"

namespace warplens::report {
namespace {

constexpr const char* kPageStyle =
#include "style.inc"
    ;

Html bannerOf(const Headline& headline, const char* heading) {
    constexpr std::array kClasses{"agrees", "fault", "undecided"};
    constexpr std::array kStrokes{"M7 12.5l3.5 3.5L17 9", "M8 8l8 8M16 8l-8 8",
                                  "M12 7v6M12 17v.01"};
    const auto tone = static_cast<std::size_t>(headline.tone);
    Html lines;
    for (const std::string& detail : headline.details)
        lines += markup("<p>{}</p>", detail);
    if (!headline.bound.empty())
        lines += markup(R"(<p class="bound"><b>Bound</b> {}</p>)", headline.bound);
    return markup(R"(<div class="banner {0}"><svg viewBox="0 0 24 24" aria-hidden="true">)"
                  R"(<circle cx="12" cy="12" r="12"/><path d="{1}"/></svg>)"
                  "<div><{2}>{3}</{2}>{4}</div></div>\n",
                  kClasses[tone], kStrokes[tone], heading, headline.sentence, lines);
}

} // namespace

Html section(std::string_view heading, const Html& content) {
    return content.empty() ? Html()
                           : markup("<section><h2>{}</h2>\n{}</section>\n", heading, content);
}

Html nested(const Chapter& chapter) {
    return markup("<article><h2 class=\"chapter\">{}</h2>\n{}{}</article>\n", chapter.title,
                  bannerOf(chapter.headline, "h3"), chapter.body);
}

void requireOwnFile(const Path& path, Overwrite overwrite, const std::vector<Path>& others) {
    namespace fs = std::filesystem;
    if (path.empty())
        refuse("output", "the file needs a name");
    std::error_code missing;
    const bool exists = fs::exists(path, missing);
    const auto resolved = [&](const Path& one) {
        return fs::weakly_canonical(fs::absolute(one, missing), missing);
    };
    for (const Path& other : others) {
        if (exists ? fs::equivalent(path, other, missing)
                   : path.filename() == other.filename() && resolved(path) == resolved(other))
            refuse(path.string(), "this work also reads or writes that file; choose another name");
    }
    requireWritable(path, overwrite);
}

void writePage(const Path& path, const Chapter& chapter, const Command& command,
               Overwrite overwrite) {
    const Html repeat =
        section("Repeat it", markup(R"(<pre id="command">{}</pre><p class="quiet">{}</p>)",
                                    command.line, command.place));
    const Html page = markup(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="Warplens {0}">
<title>{1} · Warplens report</title>
<style>
{2}</style>
</head>
<body>
<header><b>Warplens report</b><span>{1}</span></header>
<main>
{3}{4}{5}</main>
<footer>Made by Warplens {0}. This page runs no script, and loads nothing from outside.</footer>
</body>
</html>
)",
                             WARPLENS_VERSION, chapter.title, Html::trusted(kPageStyle),
                             bannerOf(chapter.headline, "h1"), chapter.body, repeat);
    AtomicFile file(path, overwrite);
    file.write(page.code());
    file.commit();
}

} // namespace warplens::report
