// What a caller hands to a pipeline.
#pragma once

#include "gpu/api/dispatch.h"
#include "gpu/fusion/fused_pass.h"
#include "gpu/pipeline/pipeline.h"

namespace warplens::api {

/// An image or a batch.
struct SourceFrame {
    TensorView pixels;
    Layout layout = Layout::NHWC;
    int device = kHost;
    /// For 4:2:0 whose planes lie apart: U and V together, or each by itself. `pixels` is then the
    /// luma. A plane that is not given has no data.
    std::array<TensorView, 2> chroma{};

    [[nodiscard]] bool hasPlanes() const { return chroma[0].data != nullptr; }
    /// Of planes, that of the one array which would hold them all.
    [[nodiscard]] TensorFormat format() const;
    /// Refuses planes that do not make a frame for this pipeline.
    void validate(const Pipeline& stages) const;
    /// `program` starts by decoding it, if it has planes.
    [[nodiscard]] Frame frameFor(const Program& program) const;
    /// A host frame as one array, which shares its pixels if it can.
    [[nodiscard]] Tensor asOneTensor(const Program& program) const;

    /// The same frame with `move(view)` in place of each of its arrays.
    template <class Move>
    [[nodiscard]] SourceFrame moved(const Move& move) const {
        SourceFrame result = *this;
        for (TensorView* view : {&result.pixels, &result.chroma[0], &result.chroma[1]})
            *view = view->data ? move(*view) : *view;
        return result;
    }
};

/// One for each output item, packed, in the convention of the pipeline's warp.
struct GivenMatrices {
    const void* data = nullptr;
    Index count = 0;
    /// 6 or 9.
    int numbers = 6;
    bool inFloat64 = false;
    int device = kHost;

    [[nodiscard]] TensorView bytes() const {
        return TensorView::packed(static_cast<const std::byte*>(data), PixelType::U8,
                                  {1, 1, 1, count * numbers * (inFloat64 ? 8 : 4)},
                                  Packing::Planar);
    }
    /// On the host.
    [[nodiscard]] Homography at(Index index) const;
};

} // namespace warplens::api
