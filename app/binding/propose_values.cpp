// Modes, paddings and flags; and the fill and the normalisation.

#include "app/binding/proposals.h"

#include <algorithm>

namespace warplens::binding {
namespace {

using Open = Proposal::Open;
using Options = Proposal::Options;
using Kind = code::Type::Kind;

/// An option, and what an enumerator for it may spell. The first that fits is taken.
using Spellings = std::vector<std::pair<std::string_view, std::string_view>>;

/// Such as "nearest:kPoint bilinear:kLinear"; empty unless two enumerators are recognised.
std::string tableOf(const code::Type& type, const Spellings& spellings) {
    std::string table;
    int entries = 0;
    for (const auto& [enumerator, value] : type.enumerators) {
        const Name name(enumerator);
        const auto found = std::find_if(spellings.begin(), spellings.end(),
                                        [&](const auto& one) { return name.spells(one.second); });
        if (found != spellings.end() &&
            (' ' + table).find(' ' + std::string(found->first) + ':') == std::string::npos)
            table += (entries++ > 0 ? " " : "") + std::string(found->first) + ':' + enumerator;
    }
    return entries >= 2 ? table : "";
}

void proposeEnum(Proposal& proposal, const Open& one) {
    static const Spellings modes{{"bicubic", "cubic"},
                                 {"nearest", "nearest point"},
                                 {"bilinear", "linear"},
                                 {"area", "area"},
                                 {"lanczos", "lanczos"}};
    static const Spellings paddings{{"reflect101", "101"},
                                    {"reflect", "reflect mirror"},
                                    {"wrap", "wrap"},
                                    {"constant", "zero const fill"},
                                    {"border", "border replicate clamp edge"}};
    const code::Type& type = *one.slot->number;
    for (const Spellings* spellings : {&modes, &paddings}) {
        if (const std::string table = tableOf(type, *spellings); !table.empty())
            return proposal.add(one, {table}, Doubt::None);
    }
    Options all;
    for (const auto& enumerator : type.enumerators)
        all.push_back(enumerator.first);
    if (!all.empty())
        proposal.add(one, all, Doubt::None);
}

} // namespace

void proposeOptions(Proposal& proposal) {
    const bool samplesGrid = proposal.task().grid() != nullptr;
    proposal.forEachOpen([&](const Open& one) {
        const Name& name = one.name;
        const Kind kind = one.slot->number->kind;
        if (!one.isScalar() || one.slot->holdsFloats())
            return;
        if (kind == Kind::Enum)
            return proposeEnum(proposal, one);
        if (name.endsWithAnyOf("align aligned corners ac"))
            return proposal.add(one, {"align_corners"}, Doubt::None);
        if (name.endsWithAnyOf("swap reverse invert") ||
            (name.endsWithAnyOf("bgr rgb") && !name.has("pitch stride step")))
            return proposal.add(one, {"reverses", "1-reverses"}, Doubt::None);
        if (kind == Kind::Bool)
            return proposal.add(one,
                                name.has("nearest") ? Options{"nearest:1 bilinear:0"}
                                                    : Options{"false", "true"},
                                Doubt::None);
        // Numbers have no names, so they are PyTorch's or OpenCV's.
        const bool isPadding = name.endsWithAnyOf("padding pad border boundary pm") &&
                               !name.anyAxis() && !name.has("value val");
        if (isPadding && (samplesGrid || name.endsWithAnyOf("mode type")))
            return proposal.add(one, {"constant:0 border:1 reflect:2 wrap:3 reflect101:4"},
                                Doubt::None);
        if (name.endsWithAnyOf("mode interp interpolation filter method") ||
            (samplesGrid && name.is("m md im")))
            proposal.add(
                one, {"bilinear:0 nearest:1 bicubic:2", "nearest:0 bilinear:1 bicubic:2 area:3"},
                Doubt::None);
    });
}

void proposeValues(Proposal& proposal) {
    proposal.forEachOpen([&](const Open& one) {
        const Name& name = one.name;
        const auto add = [&](const Options& options, Doubt doubt) {
            proposal.addWithSameStem(one, options, doubt);
        };
        if (name.endsWithAnyOf(
                "fill pad padding border const constant background bg color colour cval value val"))
            return add(one.slot->holdsFloats() ? Options{"fill$", "output_fill$"}
                                               : Options{"fill$"},
                       Doubt::None);
        if (!one.slot->holdsFloats())
            return;
        // Each comes in the pipeline's units, or in those before or after a division by 255.
        const auto inAllUnits = [](const std::string& start, const std::string& word) {
            return Options{start + word + "$)", start + word + "$*divide)", start + word + "$*255)",
                           start + word + "$/255)"};
        };
        const auto plain = [](const std::string& word) {
            return Options{word + '$', word + "$*divide", word + "$*255", word + "$/255"};
        };
        if (name.has("mean means"))
            add(plain("mean"), Doubt::None);
        else if (name.has("rstd istd invstd stdinv") ||
                 (name.has("std stds stddev") && name.has("inv recip r")))
            add(inAllUnits("1/(", "std"), Doubt::None);
        else if (name.has("std stds stddev stdev deviation"))
            add(plain("std"), Doubt::None);
        else if (name.endsWithAnyOf(
                     "alpha gain mul multiplier scale scales norm normalizer divisor div"))
            add({"gain$", "1/divide", "1", "divide", "1/gain$"}, Doubt::Scaling);
        else if (name.endsWithAnyOf("beta bias shift offset add"))
            add({"bias$", "0", "bias$/gain$", "-bias$/gain$"}, Doubt::Scaling);
    });
}

} // namespace warplens::binding
