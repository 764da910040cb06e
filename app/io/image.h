#pragma once

#include "gpu/core/names.h"
#include "gpu/core/tensor.h"

#include <filesystem>
#include <optional>

namespace warplens {

using Path = std::filesystem::path;

enum class Layout { HW, HWC, CHW, NCHW, NHWC };

template <>
struct Names<Layout> {
    static constexpr auto all = std::to_array<Named<Layout>>({{Layout::HW, "hw"},
                                                              {Layout::HWC, "hwc"},
                                                              {Layout::CHW, "chw"},
                                                              {Layout::NCHW, "nchw"},
                                                              {Layout::NHWC, "nhwc"}});
};

/// A number type as a file stores it, in NumPy's terms.
struct StoredType {
    char kind = 'u'; ///< 'b'ool, 'u'nsigned, 'i'nteger or 'f'loat
    int bytes = 1;

    static StoredType of(PixelType type);
    /// What such values are computed in: float32, unless they fit one of the integer types.
    [[nodiscard]] PixelType pixelType() const;
    [[nodiscard]] std::string name() const;
    bool operator==(const StoredType&) const = default;
};

/// Pixels, and how they were stored.
struct Image {
    Tensor pixels;
    Layout layout = Layout::HWC;
    StoredType storedType;
    ValueRange range;
    /// Set if some value had no exact float32.
    bool lostPrecision = false;
    /// Of the file; these pixels are the first.
    Index pages = 1;

    /// Lays the pixels out as an image file does: HW or HWC.
    static Image of(const Tensor& pixels);

    /// Such as "600x400, 3 channels, uint8, hwc".
    [[nodiscard]] std::string describe() const;
};

using SharedImage = std::shared_ptr<const Image>;

using Dimensions = std::vector<Index>;

/// "(2, 3, 4)"
std::string formatDimensions(const Dimensions& dimensions);

/// The layout that an array's shape suggests, if it suggests one.
std::optional<Layout> guessLayout(const Dimensions& dimensions);
int rankOf(Layout layout);
/// CHW for HWC, NHWC for NCHW, and so on.
Layout withChannelsSwapped(Layout layout);
Packing packingOf(Layout layout);
Shape shapeOf(const Dimensions& dimensions, Layout layout);
Dimensions dimensionsOf(const Shape& shape, Layout layout);

} // namespace warplens
