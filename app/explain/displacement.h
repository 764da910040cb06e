// How far one geometry takes its samples from another's, in words.
#pragma once

#include "app/explain/limits.h"
#include "app/explain/matrices.h"

#include <string>

namespace warplens::explain {

/// In source pixels, over a part of the output.
struct Displacement {
    Displacement(const Homography& applied, const Homography& right, const Box& part);

    [[nodiscard]] std::string text() const;
    /// Such as "0.5 px left and 0.5 px up", or "up to 2 px off".
    [[nodiscard]] std::string brief() const;

    Point atCentre;
    double largest;
    bool isUniform;
};

} // namespace warplens::explain
