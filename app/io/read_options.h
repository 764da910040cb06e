#pragma once

#include "app/io/image.h"
#include "gpu/pipeline/yuv.h"

namespace warplens {

/// What a raw dump has no header to say.
struct RawFormat {
    StoredType type{};
    Dimensions dimensions{}; ///< in the order of the layout
    Index rowPitch = 0;      ///< in bytes; 0 for rows with no gap between them
    Index offset = 0;
    bool bgr = false;
    /// The dump is a frame of this format. It is read as it is, for a pipeline to decode.
    std::optional<YuvFormat> yuv{};
    bool operator==(const RawFormat&) const = default;
};

/// The user's choices in reading a file. One that does not apply to its format is ignored.
struct ReadOptions {
    static constexpr Index kAllPages = 0;

    std::optional<Layout> layout{};
    /// Which array of an npz or safetensors file.
    std::optional<std::string> key{};
    /// Of a TIFF, an EXR or an animated WebP, from 1. All of them make a batch.
    Index page = 1;
    bool ignoresOrientation = false;
    bool paletteIndices = false;
    /// With this, the content is not looked at.
    std::optional<RawFormat> raw{};
    /// With no `layout`, takes the last axis as the channels instead of going by the shape.
    bool channelsLast = false;
    /// Reads a TIFF whose pages are single bands of one size and type as one image with those
    /// channels, as Ultralytics does. Any other file is read as usual.
    bool pagesAreBands = false;
    bool operator==(const ReadOptions&) const = default;
};

/// A refusal that one more choice would lift. `field` is "layout", "key" or "raw".
[[noreturn]] void askFor(const std::string& field, const std::string& file, const std::string& why);

} // namespace warplens
