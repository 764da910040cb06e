// The sources and the grids that an audit makes.
#pragma once

#include "app/audit/subject.h"

namespace warplens::audit {

/// What a source is, but for its size and its values.
struct SourceKind {
    PixelType type = PixelType::U8;
    Index channels = 3;
    Layout layout = Layout::HWC;
    /// For floats: what black and white become.
    ValueRange range{0, 255};
    /// It is a frame of this format.
    std::optional<YuvFormat> yuv{};

    static SourceKind of(const Task& task);
};

enum class Contrast {
    Usual,
    /// Much of it is black or white, so that a filter overshoots.
    Harsh
};

/// Noise with detail at every scale. Each item differs. A frame's size must be even.
SharedImage makePicture(const SourceKind& kind, Size size, Index items = 1,
                        Contrast contrast = Contrast::Usual);

/// These are exact in float16 too. The first turns and bends, and reaches well past each edge.
stage::Sample withBentGrid(stage::Sample sample, Size output, Index items);
/// Each point lies halfway between two pixels on both axes. The source's sides must be powers of
/// two, plus one if the corners are aligned.
stage::Sample withTiedGrid(stage::Sample sample, Size source);
/// `points` is interleaved float32.
stage::Sample withPoints(stage::Sample sample, const Tensor& points);

} // namespace warplens::audit
