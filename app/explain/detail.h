// Whether the files have the detail to decide anything.
#pragma once

#include "app/explain/candidate.h"

namespace warplens::explain {

bool isFlat(const Tensor& pixels);

/// Whether the source, where it is sampled, has the detail to show a shift in every direction.
/// Stripes do not, nor does a ramp, whose shift looks like a bias.
bool showsShifts(const Evidence& evidence, const Candidate& fit);

} // namespace warplens::explain
