// The entries that might be the one to audit, each with its binding still open.
#pragma once

#include "app/audit/compiled_code.h"
#include "app/audit/unlikeness.h"

namespace warplens::audit {

struct Candidate {
    binding::Entry entry;
    binding::Choices choices;
    int misfit = 0;
    /// Much of the behaviour is in a launcher, so a kernel that has one comes last.
    int rank = 0;
    double unlikeness = HUGE_VAL;
    /// Its first trial hung or took too much memory, as every later run would.
    std::optional<Outcome> limit{};

    [[nodiscard]] bool isBetterThan(const Candidate& other) const {
        const auto key = [](const Candidate& one) {
            return std::tuple(one.rank == 2, one.unlikeness >= kUnrecognised, one.rank, one.misfit);
        };
        return key(*this) != key(other) ? key(*this) < key(other)
                                        : unlikeness < 0.9 * other.unlikeness;
    }
};

/// The likeliest first. Refuses a value of the user's for a parameter that none of them has.
std::vector<Candidate> candidatesOf(const CompiledCode& code, const CodeSettings& settings,
                                    const Task& task);

/// Says why there is none.
[[noreturn]] void refuseForLackOfEntry(const CompiledCode& code, const CodeSettings& settings);

Freedom freedomFor(const Candidate& candidate);

} // namespace warplens::audit
