#pragma once

#include "gpu/core/axes.h"
#include "gpu/core/tensor.h"

#include <filesystem>
#include <optional>

namespace warplens {

using Path = std::filesystem::path;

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

/// What a channel holds.
enum class Band {
    Grey,   ///< also the first of several measurements, and a palette's index
    Colour, ///< one of the first three
    Alpha,
    MultipliedAlpha, ///< the colours are already multiplied by it
    Other,           ///< such as near infrared
    Unstated         ///< some programs take it for alpha, and others do not
};

/// Grey or three colours, and then alpha: what a picture with up to 4 channels holds.
std::vector<Band> pictureBands(Index channels);

/// How much of a raw dump its shape accounts for.
struct DumpExtent {
    Index spanned = 0; ///< bytes, with the gap after each row
    Index held = 0;    ///< bytes after the offset
    /// It looks like a 4:2:0 frame with half as many rows again, and unlike one in this shape.
    bool looksTaller = false;
};

struct Georeference;
struct Palette;
class StoredArray;

/// What a file says beside its values.
struct FileFacts {
    std::string format{};
    bool isArray = false; ///< so that its layout is a choice
    Index pages = 1;
    std::vector<std::string> keys{};
    std::string key{};
    int orientation = 1;     ///< as EXIF numbers it
    bool hasPalette = false; ///< the file has, so that reading its indices is a choice
    bool whiteIsZero = false;
    int bits = 0; ///< of a value, if fewer than its type has
    /// The pixels are its colours if the image has `indices`, and otherwise its indices.
    std::shared_ptr<const Palette> palette{};
    /// One for each channel; empty if the file does not say.
    std::vector<Band> bands{};
    /// TIFF's number for channels that are neither grey nor RGB, such as CIELAB; otherwise 0.
    int otherColourSpace = 0;
    bool bandsArePages = false;
    /// The one colour that a PNG without alpha calls transparent, by channel.
    std::vector<std::uint16_t> transparentColour{};
    /// The value, or the palette index, of pixels that hold no measurement.
    std::optional<double> nodata{};
    /// As the file spells it, because a double cannot hold every 64-bit integer.
    std::string nodataText{};
    /// GDAL's other way to mark such pixels: one uint8 channel, 1 where a pixel is valid.
    std::shared_ptr<const StoredArray> mask{};
    std::shared_ptr<const Georeference> georeference{};
    /// GDAL's XML, with the bands' names, units, scales and offsets.
    std::string gdalMetadata{};
    std::optional<DumpExtent> dump{};
    /// Whatever was chosen or changed in reading it.
    std::vector<std::string> notes{};
};

/// Pixels, and how they were stored.
struct Image {
    Tensor pixels;
    Layout layout = Layout::HWC;
    StoredType storedType;
    ValueRange range{};
    /// The file's own values, if some had no exact float32.
    std::shared_ptr<const StoredArray> original{};
    FileFacts facts{};
    /// The file's own values, if the pixels are the colours of its palette.
    std::shared_ptr<const StoredArray> indices{};
    /// `range` without the nodata value, if there is one.
    std::optional<ValueRange> rangeOfData{};
    /// Set where a file's floats were converted to float32 and none is NaN or infinite.
    bool isKnownFinite = false;

    /// Lays the pixels out as an image file does.
    static Image of(const Tensor& pixels);
    /// A result, to be written in this image's type and layout. It has no palette, transparent
    /// colour, mask or georeference, as those do not hold for just any result.
    [[nodiscard]] Image withPixels(const Tensor& result) const;

    /// Such as "600x400, 3 channels, uint8, hwc".
    [[nodiscard]] std::string describe() const;
};

using SharedImage = std::shared_ptr<const Image>;

/// "(2, 3, 4)"
std::string formatDimensions(const Dimensions& dimensions);

/// "2x3x4", as parseShape reads it.
std::string formatShape(const Dimensions& dimensions);
/// Lengths between x or commas, with or without brackets.
Dimensions parseShape(std::string_view text, const std::string& field);

/// HW, HWC or NHWC.
Layout imageFileLayout(const Shape& shape);
/// CHW for HWC, NHWC for NCHW, and so on.
Layout withChannelsSwapped(Layout layout);
Shape shapeOf(const Dimensions& dimensions, Layout layout);
Dimensions dimensionsOf(const Shape& shape, Layout layout);

} // namespace warplens
