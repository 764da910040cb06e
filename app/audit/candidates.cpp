#include "app/audit/candidates.h"

#include "app/audit/cases.h"
#include "app/audit/entries.h"
#include "app/binding/proposals.h"
#include "gpu/core/contains.h"

namespace warplens::audit {
namespace {

using binding::Binding;
using binding::Entry;

std::vector<std::string> pathsOf(const Candidate& candidate) {
    using namespace binding::setting;
    std::vector<std::string> paths;
    for (const binding::Slot& slot : candidate.entry.slots.all)
        paths.push_back(slot.path);
    paths.insert(paths.end(), {kSourceLayout, kOutputLayout, kOutputType, kSetup, kCleanup});
    if (candidate.entry.isKernel)
        paths.insert(paths.end(), {kThreads, kBlock});
    for (const code::Function& helper : candidate.entry.helpers) {
        for (const binding::Slot& slot : binding::slotsOf(helper, helper.shortName() + '.').all)
            paths.push_back(slot.path);
    }
    return paths;
}

std::string unknownPathIn(const Candidate& candidate, const CodeSettings& settings) {
    const std::vector<std::string> paths =
        settings.binds.empty() ? std::vector<std::string>{} : pathsOf(candidate);
    for (const auto& [path, value] : settings.binds) {
        if (!contains(paths, path))
            return path;
    }
    return {};
}

} // namespace

Freedom freedomFor(const Candidate& candidate) {
    Freedom freedom = freedomOf(bindingOf(candidate.choices));
    const auto& slots = candidate.entry.slots.all;
    const auto isMat = [&](const char* role) {
        return std::any_of(slots.begin(), slots.end(), [&](const binding::Slot& slot) {
            return slot.form == binding::Slot::Form::OpenCvMat &&
                   binding::valueIn(bindingOf(candidate.choices), slot.path) == role;
        });
    };
    freedom.sourceSize =
        isMat("source") || binding::mentions(bindingOf(candidate.choices),
                                             {"source_width", "source_shape", "source_pixels"});
    freedom.outputSize = freedom.outputSize || isMat("output");
    freedom.isSquareOnly = freedom.isSquareOnly && !isMat("output");
    return freedom;
}

std::vector<Candidate> candidatesOf(const CompiledCode& code, const CodeSettings& settings,
                                    const Task& task) {
    std::vector<Candidate> candidates;
    const code::CudaNames& names = code.build().names;
    for (const Entry& entry : entriesOf(code, settings)) {
        std::optional<binding::Choices> choices =
            binding::proposeChoices(entry, task, settings.binds);
        if (!choices)
            continue;
        const Binding first = bindingOf(*choices);
        const bool isStub = code.build().target == code::Target::Gpu &&
                            !entry.function.parameters.empty() &&
                            entry.function.parameters.front().name.starts_with("__");
        const int rank = !entry.isKernel                                       ? 0
                         : names.launched.contains(entry.function.shortName()) ? 2
                                                                               : 1;
        if (!isStub)
            candidates.push_back({entry, std::move(*choices), misfitOf(entry, first, task), rank});
    }
    // An entry that lacks a parameter which the user has bound is not the one that they mean.
    const auto lacks = [&](const Candidate& one) { return !unknownPathIn(one, settings).empty(); };
    if (!candidates.empty() && std::all_of(candidates.begin(), candidates.end(), lacks))
        refuseChoice(unknownPathIn(candidates.back(), settings), pathsOf(candidates.back()),
                     "bind");
    std::erase_if(candidates, lacks);
    std::stable_sort(candidates.begin(), candidates.end(),
                     [](const Candidate& a, const Candidate& b) {
                         return std::pair(a.rank, a.misfit) < std::pair(b.rank, b.misfit);
                     });
    return candidates;
}

void refuseForLackOfEntry(const CompiledCode& code, const CodeSettings& settings) {
    std::vector<std::string> names;
    for (const Entry& entry : entriesOf(code, {}))
        names.push_back(entry.function.shortName());
    if (code.functions().empty())
        refuse("entry", "the code defines no function. If an #ifdef hides it, define that macro");
    if (!settings.entry.empty() && !names.empty() && entriesOf(code, settings).empty())
        refuseChoice(settings.entry, names, "entry");
    refuse("entry",
           settings.entry.empty() ? "no function here takes" : settings.entry + " does not take",
           " a source and an output",
           settings.binds.empty() ? "" : ", with the values that you have bound",
           ". Bind them, or add a function warplens_entry that takes them and calls your code");
}

} // namespace warplens::audit
