#include "app/dataset/semantic_mask.h"

#include "app/io/read.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warplens::dataset {
namespace {

constexpr Index kIgnoredClass = 255;

/// Says what a mask's values stand for, by the set's class names and its label_mapping.
class MaskClasses {
public:
    explicit MaskClasses(const LabelSet& set);

    /// Nothing for the background, and for what is to be ignored.
    [[nodiscard]] std::optional<Index> classOf(Index value) const;

private:
    std::array<Index, 256> m_mapped{};
    bool m_isBinary;
    bool m_zeroIsBackground;
};

/// Never negative. A mask of colours has the three bytes of each as one number.
Index maskValueAt(const TensorView& mask, Pixel pixel) {
    const auto channel = [&](Index number) -> Index {
        // A depth in metres may be a fraction, and what is not a number is no depth.
        const double value = valueAt(mask, 0, number, pixel.y, pixel.x);
        return value > 0 ? std::llround(std::ceil(std::min(value, 1e9))) : 0;
    };
    const Index first = channel(0);
    if (mask.shape.channels < 3 || (channel(1) == first && channel(2) == first))
        return first;
    return first << 16 | channel(1) << 8 | channel(2);
}

MaskClasses::MaskClasses(const LabelSet& set)
    : m_isBinary(set.categories.size() < 2), m_zeroIsBackground(m_isBinary) {
    std::iota(m_mapped.begin(), m_mapped.end(), 0);
    const Json mapping = set.fields.value("label_mapping", Json::object());
    for (Index value = 0; value < std::ssize(m_mapped) && mapping.is_object(); ++value) {
        if (const auto found = mapping.find(std::to_string(value)); found != mapping.end())
            m_mapped[value] =
                found->is_number_integer() && *found >= 0 ? found->get<Index>() : kIgnoredClass;
    }
    if (!m_isBinary) {
        const std::string first = lowerCase(categoryName(set.categories, 0));
        m_zeroIsBackground =
            first.find("background") != std::string::npos || first.starts_with("unlabel");
    }
}

std::optional<Index> MaskClasses::classOf(Index value) const {
    const Index number = value < std::ssize(m_mapped) ? m_mapped[value] : value;
    // Masks of one class mark it with 255 as often as with 1.
    if ((number == 0 && m_zeroIsBackground) || (number == kIgnoredClass && !m_isBinary))
        return std::nullopt;
    return number;
}

} // namespace

Image readSemanticMask(const Path& file, Size image) {
    Image mask = readImage(file, {.paletteIndices = true, .pagesAreBands = true});
    if (mask.pixels.size() != image)
        refuse("its mask " + file.filename().string(), "it is ", mask.pixels.size(),
               ", and the image is ", image);
    return mask;
}

ClassMap classMapOf(const Image& mask, const LabelSet& set) {
    ClassMap map{mask.pixels.size()};
    const MaskClasses meanings(set);
    const auto byteFor = [&](Index value) -> std::uint8_t {
        const auto number = meanings.classOf(value);
        if (!number)
            return 0;
        const auto position =
            std::find(map.classes.begin(), map.classes.end(), *number) - map.classes.begin();
        if (position == std::numeric_limits<std::uint8_t>::max())
            return 0;
        if (position == std::ssize(map.classes))
            map.classes.push_back(*number);
        return static_cast<std::uint8_t>(position + 1);
    };
    const TensorView view = mask.pixels.view();
    map.pixels.reserve(map.size.area());
    Index last = -1;
    for (Index y = 0; y < map.size.height; ++y) {
        for (Index x = 0; x < map.size.width; ++x) {
            const Index value = maskValueAt(view, {x, y});
            map.pixels.push_back(std::exchange(last, value) == value ? map.pixels.back()
                                                                     : byteFor(value));
        }
    }
    return map;
}

bool marksAnything(const Image& mask, const Box& box, const LabelSet& set) {
    const MaskClasses classes(set);
    const TensorView view = mask.pixels.view();
    for (Index y = box.y0; y < box.y1; ++y) {
        for (Index x = box.x0; x < box.x1; ++x) {
            if (classes.classOf(maskValueAt(view, {x, y})))
                return true;
        }
    }
    return false;
}

std::string maskKindOf(const Json& setFields) {
    return setFields.contains("depth_scale") ? "depth" : "masks";
}

} // namespace warplens::dataset
