#include "app/report/chapters.h"
#include "app/report/findings.h"

namespace warplens::report {

Chapter auditChapter(const Document& document, const audit::Request& request,
                     const audit::Report& audited, Backends& backends, const Progress& progress) {
    const int side = document.codeSide().value();
    const Side& own = document.sides[side];
    const std::string name = own.code.value().title();
    const audit::RanOn place = audited.code.ranOn;
    std::string origin = fmt::format("The code was {}", audit::placeText(place));
    if (place == audit::RanOn::Cuda && backends.whyUnavailable(BackendKind::Cuda).empty())
        origin += ", " + backends.require(BackendKind::Cuda).device();

    std::array<SideRole, 2> roles;
    roles[1 - side].title = "What was meant";
    roles[side] = {.title = name + " · " + audit::placeText(place),
                   .origin = origin + '.',
                   .absence = own.isFile() ? "" : "It gave no output to show."};
    const auto isCalm = audited.passed() ? std::optional(true) : std::nullopt;
    const Exhibit exhibit = exhibitOf(document, {roles, isCalm}, backends, progress);

    Chapter chapter{"Audit of " + name,
                    {audited.passed()           ? Tone::Agrees
                     : audited.findings.empty() ? Tone::Undecided
                                                : Tone::Fault,
                     audited.summary(),
                     {},
                     meantBound(request.isExact)},
                    auditedFindings(audited)};
    chapter.headline.details.push_back(
        fmt::format("{} was held against {}", name,
                    request.meant.empty() ? "grid_sample, with each option that it takes."
                                          : "what was meant: " + stagesText(request.meant)));
    if (!audited.findings.empty() && exhibit.verdict && exhibit.verdict->passed())
        chapter.headline.details.emplace_back(
            "The one case that the pictures show has the right values.");
    if (audited.passed() && exhibit.verdict && exhibit.verdict->statistics.mismatches() > 0)
        chapter.headline.details.emplace_back(
            "In the pictures some values lie beyond the bound in a way that an audit allows, as "
            "nearest does near a tie.");
    chapter.body += exhibit.sections;
    chapter.body += bindingTable(audited.code);
    return chapter;
}

} // namespace warplens::report
