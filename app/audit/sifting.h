// Makes one list of what many cases showed.
#pragma once

#include "app/audit/audit.h"

namespace warplens::audit {

/// `sightings` run from the smallest source on. This gives each cause once, at the smallest size
/// that shows it. A cause that only follows from another is left out.
std::vector<Finding> siftFindings(std::vector<Finding> sightings);

/// Takes out the findings that a guess in the binding could have made, and asks about that guess.
void turnDoubtsIntoQuestions(Report& report);

/// Such code is not safe to run again and again.
bool hasFaultsOfMemory(std::span<const Finding> findings);

} // namespace warplens::audit
