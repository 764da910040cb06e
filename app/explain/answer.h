// Turns the candidate that fits into a pipeline.
#pragma once

#include "app/explain/candidate.h"
#include "app/explain/explain.h"

namespace warplens::explain {

/// As far as the evidence goes, which has one image with the channels of both files.
Answer answerOf(const Evidence& evidence, const Candidate& fit);

/// Adds the stages that lead from the source's channels to those, and to the output's type and
/// layout.
void fitToFiles(Answer& answer, const Question& question);

/// One value if all are alike, within what the source's type holds.
Fill storableFill(const Evidence& evidence, Fill fill);

} // namespace warplens::explain
