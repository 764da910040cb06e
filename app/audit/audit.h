// Holds the user's code against the pipeline that was meant, on inputs that expose mistakes.
#pragma once

#include "app/audit/timing.h"

namespace warplens::audit {

struct Request {
    /// Empty for grid_sample with each mode, padding and alignment that the code takes.
    Pipeline meant;
    /// It gives the type and the channels, and is tried too. By default they are 8-bit RGB, or
    /// planar float32 for grid_sample.
    SharedImage source{};
    /// Whether an unbiased difference within one level is a fault too.
    bool isExact = false;
};

struct Report {
    Description code{};
    /// Each cause once.
    std::vector<Finding> findings{};
    /// Differences that a wrong binding could have made. They are not put down to the code.
    std::vector<std::string> questions{};
    std::vector<std::string> notes{};
    int cases = 0;
    std::optional<CallTimes> times{};

    [[nodiscard]] bool passed() const { return findings.empty() && questions.empty(); }
    [[nodiscard]] std::vector<std::string> causes() const;
    /// The verdict in a sentence.
    [[nodiscard]] std::string summary() const;
};

/// Binds the loaded code, and gives the task that the request stands for.
Task bindTo(Subject& subject, const Request& request, const Progress& progress);

/// `own` is what `bindTo` gave.
Report audit(Subject& subject, const Request& request, const Task& own, const Progress& progress);

/// Such as "emulated on the CPU".
std::string placeText(RanOn place);
std::string timesText(const CallTimes& times);

} // namespace warplens::audit
