#pragma once

#include "app/explain/value_map.h"
#include "gpu/backend/backend.h"

#include <algorithm>

namespace warplens::explain {

/// One source and one output with the same channels, in the forms that the search needs.
struct Evidence {
    Evidence(const Tensor& sourcePixels, const Tensor& outputPixels, const Image& outputFile,
             Backend& cpu);

    [[nodiscard]] Index channels() const { return source.shape().channels; }
    [[nodiscard]] bool hasIntegerSource() const { return isInteger(source.type()); }
    /// The greatest value of an integer source.
    [[nodiscard]] double ceiling() const { return source.type() == PixelType::U8 ? 255 : 65535; }
    [[nodiscard]] float theirValue(Index channel, Pixel pixel) const {
        const TensorView view = theirs.view();
        return view.values<float>()[view.offset(0, channel, pixel.y, pixel.x)];
    }

    Backend* backend;
    Tensor source;
    Tensor floatSource;
    Tensor theirs; ///< float32
    ValueRange sourceRange;
    ValueRange theirRange;
    /// One step of an integer source; of a float one, a 255th of its range.
    double level;
    bool theirsAreWhole;
    double theirStorageError;
    /// The size that the output was meant to have, of which `theirs` may be the top part.
    Size outputSize;
    /// A few thousand pixels, on which candidates are tried before all are checked.
    Region sample;
    /// What is left of the output without the plain bars at its edges.
    Box content;
};

/// About `count` pixels, evenly spread.
Region spreadOver(Size size, Index count);

template <class T>
void addOnce(std::vector<T>& list, const T& item) {
    if (std::find(list.begin(), list.end(), item) == list.end())
        list.push_back(item);
}

/// Reorders `values`.
double medianOf(std::vector<float>& values);

} // namespace warplens::explain
