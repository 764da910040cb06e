// The structures that bridge.py passes through ctypes.
#pragma once

#include "gpu/core/operation.h"

namespace warplens::bench {

enum class JobKind : Index { Warp, Grid, Slice };

struct BridgeView {
    std::byte* data;
    Index type;
    Shape shape;
    Strides strides;

    [[nodiscard]] MutableTensorView view() const {
        return {data, static_cast<PixelType>(type), shape, strides};
    }
};

struct BridgeJob {
    JobKind kind;
    BridgeView source;
    BridgeView grid;
    BridgeView output;
    Affine outputToSource;
    Index mode;
    Index padding;
    Index alignCorners;
    double fill;
    double overlap;
};

} // namespace warplens::bench
