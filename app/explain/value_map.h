// What pipelines do to values around the sampling: another type, another channel order, a scale.
#pragma once

#include "app/io/image.h"

namespace warplens {

/// ONNX's QuantizeLinear.
struct Quantising {
    double scale = 1;
    double zero = 0;
    bool operator==(const Quantising&) const = default;
};

/// Channel c of the result is gain[c] × a sampled channel + bias[c]: channel c, or its mirror.
struct ValueMap {
    bool reversed = false;
    std::vector<double> gain{};
    std::vector<double> bias{};
    /// The gain and the bias include it.
    std::optional<Quantising> quantising{};

    /// The source channel behind a channel of the result, and the other way round.
    [[nodiscard]] Index partnerOf(Index channel) const;
    /// float32, in the source's units and order.
    [[nodiscard]] Tensor undo(const Tensor& mapped) const;
    [[nodiscard]] bool onlyShifts() const;
    /// What the precision of a stored result comes to in the source's units. `isWhole` is for an
    /// integer type, to which any gain but 1 had to be rounded.
    [[nodiscard]] double undoingError(double storageError, bool isWhole) const;
    bool operator==(const ValueMap&) const = default;
};

/// How far storing may have moved a value, as a share of it; 0 for integers.
double relativeStorageError(StoredType type);

/// The tensor itself, if it is float32 already.
Tensor asFloat(const Tensor& pixels);

} // namespace warplens
