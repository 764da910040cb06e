// Turns the candidate that fits into a pipeline.
#pragma once

#include "app/explain/candidate.h"
#include "app/explain/explain.h"

namespace warplens::explain {

/// `front` leads from the source file to the evidence's source.
Answer answerOf(const Evidence& evidence, const Candidate& fit, const Pipeline& front);

/// Adds the stage that leads to the output's type and layout.
void fitToFiles(Answer& answer, const Question& question);

/// One value if all are alike, within what the source's type holds.
Fill storableFill(const Evidence& evidence, Fill fill);

} // namespace warplens::explain
