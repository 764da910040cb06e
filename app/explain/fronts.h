// Proposes the stages that come before the sampling: decoding, and changes of the channels.
#pragma once

#include "app/explain/candidate.h"
#include "app/explain/explain.h"

namespace warplens::explain {

/// Leads from the source file to a picture with the output's channels.
struct Front {
    Pipeline stages{};
    /// The stages may as well have come after the sampling, which rounds differently.
    bool mayComeLast = false;
    std::string note{};
    bool operator==(const Front&) const = default;
};

/// What was meant, or else the usual way. Nothing if no known stage gives the output's channels.
std::optional<Front> usualFront(const Question& question);

/// The few others that fit best where `sampling` has put the picture: another reading of a YUV
/// frame, or other weights for grey.
std::vector<Front> otherFronts(const Question& question, const Front& usual,
                               const Evidence& evidence, const Sampling& sampling);

/// All of what was meant that moves pixels, if that is more than a search could find by itself.
std::optional<Front> meantGeometry(const Question& question);

/// One item of what the front makes of the source.
Tensor pictureAfter(const Front& front, const Question& question, Index item, Backend& cpu);
Index itemsAfter(const Front& front, const Question& question);

} // namespace warplens::explain
