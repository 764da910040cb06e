// Proposes the ways in which a given grid may have been read.
#pragma once

#include "app/explain/trials.h"

namespace warplens::explain {

/// Every mode, alignment and unit, and then the usual mistakes.
std::optional<Match> searchGridReadings(const Evidence& evidence, Trials& trials,
                                        const GridRecipe& grid);

} // namespace warplens::explain
