// Which channels and which batch items differ, and by how much.
#pragma once

#include "app/document/job.h"
#include "gpu/compare/error_map.h"

namespace warplens {

/// Of one channel over all items, or of one item over all channels.
struct PartError {
    /// Infinite where one side is not finite and the other is.
    double largest = 0;
    ValuePosition where{};
    /// Whether it holds the largest error of any pixel that mismatches.
    bool mismatches = false;
};

struct PartErrors {
    PartErrors() = default;
    explicit PartErrors(const Shape& shape) : byChannel(shape.channels), byItem(shape.batch) {}

    /// `map` is the verdict on the same two pieces.
    void add(const Piece& first, const Piece& second, const ErrorMap& map, Index item);

    std::vector<PartError> byChannel;
    std::vector<PartError> byItem;
};

/// One that mismatches if any does, and of those the first with the largest error.
Index worstOf(const std::vector<PartError>& parts);

} // namespace warplens
