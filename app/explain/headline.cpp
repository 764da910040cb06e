#include "app/explain/headline.h"

#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <map>

namespace warplens::explain {

std::string phraseFor(const std::string& cause, const std::string& brief) {
    static const std::map<std::string_view, std::string_view> phrases{
        {"half-pixel", "has a half-pixel offset"},
        {"align-corners", "has the other align_corners"},
        {"offset", "is shifted"},
        {"other-matrix", "has another matrix"},
        {"inverted-matrix", "applies the matrix backwards"},
        {"swapped-axes", "swaps x and y"},
        {"flipped", "is mirrored"},
        {"orientation", "is turned or mirrored"},
        {"grid-units", "reads the grid in other units"},
        {"size", "has another shape"},
        {"filter", "has another filter"},
        {"tie-rule", "takes the other pixel at ties"},
        {"fill", "has another fill"},
        {"channel-order", "swaps red and blue"},
        {"grey-weights", "makes grey with other weights"},
        {"normalization", "normalises in another way"},
        {"edge", "pads the edge in another way"},
        {"yuv-matrix", "decodes with the wrong YUV matrix"},
        {"yuv-range", "decodes with the wrong YUV range"},
        {"yuv-swapped", "swaps U and V"},
        {"yuv-chroma", "enlarges chroma in another way"},
        {"jpeg-decoder", "has another JPEG decoder"},
        {"truncation", "truncates where it should round"},
        {"arithmetic", "has the same stages, with other arithmetic"},
        {"fill-one-channel", "fills only one channel"},
        {"missing-antialiasing", "shrinks without antialiasing"},
        {"wrong-layout", "has the wrong layout"},
        {"wrong-pitch", "has the wrong row pitch"},
        {"defect", "has a damaged area"},
        {"batch-item", "makes some items in another way"},
        {"out-of-bounds-read", "reads out of bounds"},
        {"out-of-bounds-write", "writes out of bounds"},
        {"unwritten", "leaves values unwritten"},
        {"overflow", "overflows"},
        {"race", "has a race"},
        {"misaligned", "makes a misaligned access"},
        {"crash", "crashes"},
        {"hang", "hangs"},
        {"memory", "takes too much memory"},
        {"device-fault", "makes the GPU fault"}};
    if (!brief.empty())
        return brief;
    const auto found = phrases.find(cause);
    return std::string(found == phrases.end() ? "differs in a way that no known cause fits"
                                              : found->second);
}

std::string headlineOf(const std::string& subject, std::vector<std::string> phrases) {
    constexpr std::size_t kMostNamed = 3;
    for (auto phrase = phrases.begin(); phrase != phrases.end(); ++phrase)
        phrases.erase(std::remove(phrase + 1, phrases.end(), *phrase), phrases.end());
    if (phrases.size() > kMostNamed) {
        phrases[kMostNamed - 1] =
            fmt::format("differs in {} more ways", phrases.size() - kMostNamed + 1);
        phrases.resize(kMostNamed);
    }
    if (phrases.size() > 1)
        phrases.back().insert(0, "and ");
    return fmt::format("{} {}", subject, fmt::join(phrases, phrases.size() > 2 ? "; " : ", "));
}

std::string headlineOf(const std::string& subject, const Explanation& explanation) {
    std::vector<std::string> phrases;
    for (const Finding& finding : explanation.findings) {
        if (!finding.cause.empty())
            phrases.push_back(phraseFor(finding.cause, finding.brief));
    }
    return phrases.empty() ? "" : headlineOf(subject, phrases);
}

Impression impressionOf(const std::string& subject, const Explanation& explanation) {
    using enum Impression::Weight;
    std::vector<std::string> phrases;
    bool isFaulty = false;
    for (const Finding& finding : explanation.findings) {
        if (!finding.cause.empty() || !finding.brief.empty())
            phrases.push_back(phraseFor(finding.cause, finding.brief));
        // Training may well shrink in the same way.
        isFaulty = isFaulty || (!finding.cause.empty() && finding.cause != "missing-antialiasing");
    }
    const std::vector<std::string>& orders = explanation.ties.channelOrder;
    if (explanation.hasFit() && orders == std::vector<std::string>{"reversed"})
        phrases.emplace_back("has red and blue swapped (BGR)");
    const std::optional<UsualPipeline>& usual = explanation.usual;
    if (isFaulty)
        return {headlineOf(subject, phrases), Faulty};
    if (!phrases.empty())
        return {usual ? fmt::format("{} departs from {}: {}", subject, usual->name,
                                    headlineOf("it", phrases))
                      : headlineOf(subject, phrases) + ". Check that training does too",
                Suspect};
    if (usual && explanation.verdict == Conclusion::Explained)
        return {fmt::format("{} is {}", subject, usual->name)};
    const std::string& summary = explanation.summary;
    const bool beginsWithVerdict = explanation.hasFit() || summary.starts_with("Not explained");
    return {beginsWithVerdict ? fmt::format("{} is {}{}", subject, lowerCase(summary.substr(0, 1)),
                                            summary.substr(1))
                              : fmt::format("{}: {}", subject, summary),
            explanation.hasFit() ? Neutral : Suspect};
}

} // namespace warplens::explain
