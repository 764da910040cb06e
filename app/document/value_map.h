// What pipelines do to values around the sampling: another type, another channel order, a scale.
#pragma once

#include "app/io/image.h"

namespace warplens {

/// Channel c of the result is gain[c] × a sampled channel + bias[c]: channel c, or its mirror.
struct ValueMap {
    bool reversed = false;
    std::vector<double> gain{};
    std::vector<double> bias{};

    /// The source channel behind a channel of the result, and the other way round.
    [[nodiscard]] Index partnerOf(Index channel) const;
    /// float32, in the source's units and order.
    [[nodiscard]] Tensor undo(const Tensor& mapped) const;
    /// One value of a channel of the result.
    [[nodiscard]] long double undone(Index channel, long double mapped) const {
        return (mapped - bias[channel]) / gain[channel];
    }
    [[nodiscard]] bool onlyShifts() const;
    /// What the precision of a stored result comes to in the source's units. `isWhole` is for an
    /// integer type, to which any gain but 1 had to be rounded.
    [[nodiscard]] double undoingError(double storageError, bool isWhole) const;
    /// The same for one value of `file`, given in the source's channels and units.
    [[nodiscard]] double undoingErrorAt(const Image& file, Index channel, double value) const;
    bool operator==(const ValueMap&) const = default;
};

/// Red and blue change places; a fourth channel is alpha and stays last.
Index reversedChannel(Index channel, Index channels);

void validate(const ValueMap& map, Index channels, const std::string& field);

/// How far storing may have moved a value of a floating-point image; 0 for integers.
double storageError(const Image& image);

/// Rounds the float32 values that lie within `error` of a whole number.
void snapToWhole(const MutableTensorView& values, double error);

/// The tensor itself, if it is float32 already.
Tensor asFloat(const Tensor& pixels);
/// Rounds or casts float32 values to those of an integer type that float32 stands in for.
void makeWhole(const MutableTensorView& values, StoredType type, bool truncates);
/// From float32, saturating.
void truncateInto(const TensorView& exact, const MutableTensorView& output);

} // namespace warplens
