// Buffers that were read in another order or with another pitch than they were written in.
#pragma once

#include "gpu/core/tensor.h"

#include <optional>
#include <vector>

namespace warplens::explain {

struct Rereading {
    Tensor pixels;
    std::string cause; ///< as the JSON names it
    std::string text;
    std::string fix;
};

/// The output as it was written, if that makes a far smoother picture than the way it was read.
/// Under a longer pitch, only its top rows are there.
std::optional<Rereading> rereadOutput(const Tensor& output);

constexpr int kSourceRereadings = 2 + 2 * 7;
/// The source as a faulty kernel would see it; nothing if that is no different.
std::optional<Rereading> rereadSource(const Tensor& source, int which);

} // namespace warplens::explain
