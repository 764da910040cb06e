// Proposes what lies beyond the source, for a fit that is right inside it.
#pragma once

#include "app/explain/candidate.h"

namespace warplens::explain {

/// With each padding that libraries have, and its fill.
std::vector<Candidate> withEachPadding(const Evidence& evidence, const Candidate& fit);

/// For a warp: with the range test that a hand-written kernel would have.
std::vector<Candidate> withHardEdges(const Evidence& evidence, const Candidate& fit);

} // namespace warplens::explain
