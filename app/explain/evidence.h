#pragma once

#include "app/explain/limits.h"
#include "app/explain/moved_sources.h"
#include "app/explain/value_map.h"
#include "gpu/backend/backend.h"
#include "gpu/core/parallel.h"
#include "gpu/pipeline/pipeline.h"

#include <algorithm>

namespace warplens::explain {

/// Stages that change the channels after the sampling, and the source as it is before them.
struct LateStages {
    Tensor source;
    Pipeline stages;
};

/// One source and one output with the same channels, in the forms that the search needs.
struct Evidence {
    Evidence(const Tensor& sourcePixels, const Tensor& outputPixels, const Image& outputFile,
             Backend& cpu);

    [[nodiscard]] Index channels() const { return source.shape().channels; }
    [[nodiscard]] bool hasIntegerSource() const { return isInteger(source.type()); }
    /// The greatest value of an integer source.
    [[nodiscard]] double ceiling() const { return source.type() == PixelType::U8 ? 255 : 65535; }
    [[nodiscard]] bool theirsAreWhole() const { return traitsOf(theirType).isInteger(); }
    [[nodiscard]] float theirValue(Index channel, Pixel pixel) const {
        const TensorView view = theirs.view();
        return view.values<float>()[view.offset(0, channel, pixel.y, pixel.x)];
    }
    /// What the precision of the output's type comes to in the source's units.
    [[nodiscard]] double storedError(const ValueMap& values) const {
        return values.undoingError(theirStorageError, theirsAreWhole());
    }

    Backend* backend;
    /// Its nodata value has become NaN.
    Tensor source;
    Tensor floatSource;
    bool sourceHasHoles;
    Tensor theirs; ///< float32
    /// What is left of the output without the plain bars at its edges.
    Box content;
    /// A few thousand pixels of that, on which candidates are tried before all are checked.
    Region sample;
    /// `theirs` with NaN for each wild value, one of which would spoil any fit.
    Tensor tameTheirs;
    ValueRange sourceRange;
    ValueRange theirRange;
    /// One step of an integer source; of a float one, a 255th of its range.
    double level;
    NumberType theirType;
    double theirStorageError;
    /// The size that the output was meant to have, of which `theirs` may be the top part.
    Size outputSize;
    std::optional<LateStages> late{};
    /// Which item of a batch these are.
    Index item = 0;
    std::shared_ptr<MovedSources> moved = std::make_shared<MovedSources>();
};

/// About `count` pixels, evenly spread.
Region spreadOver(const Box& box, Index count);
inline Region spreadOver(Size size, Index count) {
    return spreadOver(Box::whole(size), count);
}

/// The output pixel of a region's sample, counting row by row.
inline Pixel pixelOf(const Region& region, Index sample) {
    return {region.pixelX(sample % region.width), region.pixelY(sample / region.width)};
}

inline Point pointOf(Pixel pixel) {
    return {static_cast<double>(pixel.x), static_cast<double>(pixel.y)};
}

/// A region of what the stages make of one item, in the type that their last step computes in.
Tensor runStages(Backend& cpu, const Tensor& source, const Pipeline& stages,
                 std::optional<Region> region = {});

template <class T>
void addOnce(std::vector<T>& list, const T& item) {
    if (std::find(list.begin(), list.end(), item) == list.end())
        list.push_back(item);
}

/// What `work` gives for each of the items, in their order.
template <class Item, class Work>
auto mapInParallel(const std::vector<Item>& items, const Work& work) {
    std::vector<std::invoke_result_t<Work, const Item&>> results(items.size());
    parallelFor(std::ssize(items), 1, [&](Index begin, Index end) {
        for (Index i = begin; i < end; ++i)
            results[i] = work(items[i]);
    });
    return results;
}

inline Pipeline operator+(Pipeline first, const Pipeline& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// Reorders `values`.
double medianOf(std::vector<float>& values);

} // namespace warplens::explain
