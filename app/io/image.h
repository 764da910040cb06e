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
    char kind = 'u'; ///< 'b'ool, 'u'nsigned, 'i'nteger, 'f'loat, or 'B' for bfloat16
    int bytes = 1;

    static StoredType of(PixelType type);
    static constexpr StoredType bfloat16() { return {'B', 2}; }
    /// What such values are computed in: float32, unless they fit one of the integer types.
    [[nodiscard]] PixelType pixelType() const;
    [[nodiscard]] bool isComputedAsStored() const {
        return kind == 'b' || *this == of(pixelType());
    }
    [[nodiscard]] bool isFloat() const { return kind == 'f' || kind == 'B'; }
    [[nodiscard]] std::string name() const;
    bool operator==(const StoredType&) const = default;
};

/// All that files can hold, narrowest first.
std::vector<StoredType> storedTypes();
/// By NumPy's name or C's, such as "float32" or "float".
StoredType parseStoredType(std::string_view name, const std::string& field);

constexpr std::string_view kFlowFormat = "flo";
constexpr std::string_view kRawFormat = "raw";

/// What a file says beside its values.
struct FileFacts {
    std::string format{};
    bool isArray = false; ///< so that its layout is a choice
    Index pages = 1;
    std::vector<std::string> keys{};
    std::string key{};
    int orientation = 1; ///< as EXIF numbers it
    bool hasPalette = false;
    bool whiteIsZero = false;
    bool alphaIsMultipliedIn = false;
    int bits = 0; ///< of a value, if fewer than its type has
    /// Whatever was chosen or changed in reading it.
    std::vector<std::string> notes{};
};

class StoredArray;

/// Pixels, and how they were stored.
struct Image {
    Tensor pixels;
    Layout layout = Layout::HWC;
    StoredType storedType;
    ValueRange range{};
    /// The file's own values, if some had no exact float32.
    std::shared_ptr<const StoredArray> original{};
    FileFacts facts{};

    /// Lays the pixels out as an image file does.
    static Image of(const Tensor& pixels);
    /// A result, to be written in this image's type and layout.
    [[nodiscard]] Image withPixels(const Tensor& result) const {
        return {result, layout, storedType, {}, {}, facts};
    }

    /// Such as "600x400, 3 channels, uint8, hwc".
    [[nodiscard]] std::string describe() const;
};

using SharedImage = std::shared_ptr<const Image>;

using Dimensions = std::vector<Index>;

/// "(2, 3, 4)"
std::string formatDimensions(const Dimensions& dimensions);

/// "2x3x4", as parseShape reads it.
std::string formatShape(const Dimensions& dimensions);
/// Lengths between x or commas, with or without brackets.
Dimensions parseShape(std::string_view text, const std::string& field);

/// HW, HWC or NHWC.
Layout imageFileLayout(const Shape& shape);
/// The layout that an array's shape suggests, if it suggests one.
std::optional<Layout> guessLayout(const Dimensions& dimensions);
int rankOf(Layout layout);
/// CHW for HWC, NHWC for NCHW, and so on.
Layout withChannelsSwapped(Layout layout);
Packing packingOf(Layout layout);
Shape shapeOf(const Dimensions& dimensions, Layout layout);
Dimensions dimensionsOf(const Shape& shape, Layout layout);

} // namespace warplens
