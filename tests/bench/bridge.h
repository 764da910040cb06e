// The structures that bridge.py passes through ctypes.
#pragma once

#include "gpu/core/operation.h"

#include <iostream>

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

Operation operationOf(const BridgeJob& job);

/// No exception may cross into Python.
template <class Action>
Index reportingErrors(const Action& action) {
    try {
        return action();
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return -1;
    }
}

} // namespace warplens::bench
