#include "app/audit/sampler_options.h"

#include "app/audit/cases.h"
#include "app/audit/unlikeness.h"
#include "app/binding/vocabulary.h"
#include "app/text/format.h"

#include <set>

namespace warplens::audit {
namespace {

Task withOptions(const Task& task, const GridOptions& options) {
    Pipeline stages = task.meant();
    firstOn<stage::Sample>(stages)->options = options;
    return {task.source(), stages};
}

std::vector<GridOptions> everyGridOption() {
    std::vector<GridOptions> all;
    for (const Interpolation mode :
         {Interpolation::Bilinear, Interpolation::Nearest, Interpolation::Bicubic}) {
        for (const GridPadding padding : choicesOf<GridPadding>()) {
            for (const bool alignCorners : {false, true})
                all.push_back({mode, padding, alignCorners});
        }
    }
    return all;
}

/// Bicubic may be absent: the code then gives nothing for it, or what another mode gives.
bool lacksBicubic(Subject& subject, const Task& task, const Progress& progress) {
    const Task trial = trialFor(withOptions(task, {Interpolation::Bicubic}), subject.freedom());
    const Outcome outcome = subject.run(trial, {}, progress);
    const double own = Trial(trial).unlikenessOf(outcome);
    return own >= kUnrecognised ||
           Trial(withOptions(trial, {Interpolation::Bilinear})).unlikenessOf(outcome) < own / 2 ||
           Trial(withOptions(trial, {Interpolation::Nearest})).unlikenessOf(outcome) < own / 2;
}

} // namespace

std::string optionsText(const GridOptions& options) {
    return fmt::format("{}, {} padding and align_corners={}", nameOf(options.mode),
                       nameOf(options.padding), options.alignCorners ? "True" : "False");
}

Task withBuiltInOptions(Subject& subject, const Task& own, const Progress& progress) {
    const Freedom takes = subject.freedom();
    const Task trial = trialFor(own, takes);
    const Outcome outcome = subject.run(trial, {}, progress);
    std::pair<double, GridOptions> best{HUGE_VAL, {}};
    for (const GridOptions& options : everyGridOption()) {
        if ((takes.mode && options.mode != GridOptions{}.mode) ||
            (takes.padding && options.padding != GridOptions{}.padding) ||
            (takes.alignCorners && options.alignCorners))
            continue;
        if (const double unlikeness = Trial(withOptions(trial, options)).unlikenessOf(outcome);
            unlikeness < 0.75 * best.first)
            best = {unlikeness, options};
    }
    return withOptions(own, best.second);
}

std::vector<Task> tasksOfEachOption(Subject& subject, const Task& own,
                                    std::vector<std::string>& notes, const Progress& progress) {
    const Freedom takes = subject.freedom();
    const GridOptions builtIn = own.grid()->options;
    std::vector<Task> tasks;
    std::set<std::string> absent;
    for (const GridOptions& options : everyGridOption()) {
        if ((!takes.mode && options.mode != builtIn.mode) ||
            (!takes.padding && options.padding != builtIn.padding) ||
            (!takes.alignCorners && options.alignCorners != builtIn.alignCorners) ||
            absent.contains(nameOf(options.mode)))
            continue;
        try {
            if (takes.mode &&
                options ==
                    GridOptions{Interpolation::Bicubic, builtIn.padding, builtIn.alignCorners} &&
                lacksBicubic(subject, own, progress))
                throw binding::OptionNotTaken{nameOf(options.mode)};
            subject.run(trialFor(withOptions(own, options), takes), {.tracesMemory = false},
                        progress);
            tasks.push_back(withOptions(own, options));
        } catch (const binding::OptionNotTaken& lack) {
            absent.insert(lack.option);
        }
    }
    if (!absent.empty())
        notes.push_back(
            fmt::format("Not tried, as the code does not have it: {}.", fmt::join(absent, ", ")));
    if (!takes.mode || !takes.padding || !takes.alignCorners)
        notes.push_back(fmt::format(
            "Where the code takes no option, it was held to the nearest of its own: {}.",
            optionsText(builtIn)));
    return tasks;
}

} // namespace warplens::audit
