#include "app/io/image.h"

#include "app/text/format.h"
#include "gpu/core/number_text.h"

namespace warplens {

StoredType StoredType::of(PixelType type) {
    return parseStoredType(nameOf(type), "type");
}

PixelType StoredType::pixelType() const {
    if (kind == 'b' || (kind == 'u' && bytes == 1))
        return PixelType::U8;
    return kind == 'u' && bytes == 2 ? PixelType::U16 : PixelType::F32;
}

std::string StoredType::name() const {
    if (kind == 'b')
        return "bool";
    if (*this == bfloat16())
        return "bfloat16";
    return fmt::format("{}{}", kind == 'f' ? "float" : kind == 'u' ? "uint" : "int", bytes * 8);
}

std::vector<StoredType> storedTypes() {
    return {{'u', 1}, {'i', 1}, {'b', 1}, {'u', 2}, {'i', 2}, {'f', 2}, StoredType::bfloat16(),
            {'f', 4}, {'u', 4}, {'i', 4}, {'f', 8}, {'u', 8}, {'i', 8}};
}

StoredType parseStoredType(std::string_view name, const std::string& field) {
    const std::string_view usual = name == "half"     ? "float16"
                                   : name == "float"  ? "float32"
                                   : name == "double" ? "float64"
                                                      : name;
    std::string choices;
    for (const StoredType type : storedTypes()) {
        if (type.name() == usual)
            return type;
        choices += fmt::format("{}{}", choices.empty() ? "" : ", ", type.name());
    }
    refuse(field, '"', printable(name), "\" is not one of ", choices);
}

Layout imageFileLayout(const Shape& shape) {
    return shape.batch > 1 ? Layout::NHWC : shape.channels == 1 ? Layout::HW : Layout::HWC;
}

Image Image::of(const Tensor& pixels) {
    return {pixels, imageFileLayout(pixels.shape()), StoredType::of(pixels.type()),
            finiteRange(pixels.view())};
}

Image Image::withPixels(const Tensor& result) const {
    Image image{result, layout, storedType, {}, {}, facts};
    image.facts.palette.reset();
    image.facts.transparentColour.clear();
    image.facts.mask.reset();
    image.facts.georeference.reset();
    // It named an index, and means nothing among colours.
    if (indices) {
        image.facts.nodata.reset();
        image.facts.nodataText.clear();
    }
    if (result.type() != pixels.type()) {
        image.storedType = StoredType::of(result.type());
        image.facts.bits = 0;
    }
    return image;
}

std::vector<Band> pictureBands(Index channels) {
    std::vector<Band> bands(channels < 3 ? 1 : 3, channels < 3 ? Band::Grey : Band::Colour);
    bands.resize(channels, Band::Alpha);
    return bands;
}

std::string Image::describe() const {
    const Shape& shape = pixels.shape();
    const bool converted = storedType != StoredType::of(pixels.type());
    std::string text = fmt::format(
        "{}{}, {}, {}{}{}, {}", shape.batch > 1 ? fmt::format("{} images of ", shape.batch) : "",
        shape.size(), countOf(shape.channels, "channel"), storedType.name(),
        converted ? " as " + nameOf(pixels.type()) : "", original ? " (rounded)" : "",
        nameOf(layout));
    for (const std::string& note : facts.notes)
        text += ", " + note;
    return text;
}

std::string formatShape(const Dimensions& dimensions) {
    std::string text;
    for (const Index length : dimensions)
        text += fmt::format("{}{}", text.empty() ? "" : "x", length);
    return text;
}

Dimensions parseShape(std::string_view text, const std::string& field) {
    const std::string plain = plainText(text);
    Dimensions dimensions;
    for (const std::string_view word : splitAny(plain, "xX*,; \t()[]"))
        dimensions.push_back(parseCount(word, field));
    if (dimensions.size() < 2 || dimensions.size() > 4)
        refuse(field, "give 2, 3 or 4 lengths, such as 480x640x3, not \"", printable(text), '"');
    return dimensions;
}

std::string formatDimensions(const Dimensions& dimensions) {
    std::string text;
    for (const Index length : dimensions)
        text += fmt::format("{}{}", text.empty() ? "" : ", ", length);
    return fmt::format("({}{}", text, dimensions.size() == 1 ? ",)" : ")");
}

Layout withChannelsSwapped(Layout layout) {
    constexpr std::array kSwapped{Layout::HW, Layout::CHW, Layout::HWC, Layout::NHWC, Layout::NCHW};
    return kSwapped[static_cast<int>(layout)];
}

Shape shapeOf(const Dimensions& dimensions, Layout layout) {
    const std::string axes = nameOf(layout);
    const auto length = [&](char axis) {
        const std::size_t at = axes.find(axis);
        return at == std::string::npos ? 1 : dimensions.at(at);
    };
    return {length('n'), length('c'), length('h'), length('w')};
}

Dimensions dimensionsOf(const Shape& shape, Layout layout) {
    Dimensions dimensions;
    for (const char axis : nameOf(layout))
        dimensions.push_back(axis == 'n'   ? shape.batch
                             : axis == 'c' ? shape.channels
                             : axis == 'h' ? shape.height
                                           : shape.width);
    return dimensions;
}

} // namespace warplens
