// Holds what was found against what was meant, or else against what is usual.
#pragma once

#include "app/explain/agreement.h"
#include "app/explain/inquiry.h"

namespace warplens::explain {

/// The departures from `question.meant`. Of the match's fits, the one with the
/// fewest is put first.
std::vector<Finding> againstMeant(const Question& question, const Agreement& agreement,
                                  const Attempt& attempt, Match& match, bool holdsForAllItems);

/// Gives what was meant, as code, to each cause that has no fix of its own.
void addMeantAsFix(const Question& question, std::vector<Finding>& findings);

struct AgainstUsual {
    std::vector<Finding> findings{};
    std::optional<UsualPipeline> usual{};
};

/// Which usual pipeline is nearest, and how this one departs from it. Empty if none is near.
AgainstUsual againstUsual(const Question& question, const Attempt& attempt, const Match& match);

} // namespace warplens::explain
