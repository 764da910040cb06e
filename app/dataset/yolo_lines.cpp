#include "app/dataset/data_file.h"
#include "app/dataset/label_lines.h"
#include "app/dataset/read_labels.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <cmath>

namespace warplens::dataset {
namespace {

/// A normalised number may pass 1 by a box that overhangs, but not by this much.
constexpr double kLargestNormalised = 3;

/// A box and then triples that end in a visibility, which as a polygon would be nonsense.
bool looksLikePose(const std::vector<double>& numbers) {
    bool seen = false;
    for (std::size_t i = 7; i < numbers.size(); i += 3) {
        if (numbers[i] != 0 && numbers[i] != 1 && numbers[i] != 2)
            return false;
        seen = seen || numbers[i] == 2;
    }
    return seen && numbers.size() % 3 == 2;
}

Label labelOf(const std::vector<double>& numbers, Size keypointShape, Size image) {
    const auto pointAt = [&](std::size_t i) {
        if (std::max(std::abs(numbers[i]), std::abs(numbers[i + 1])) > kLargestNormalised)
            refuse("its numbers",
                   "they must be shares of the image's size, from 0 to 1, and not pixels");
        return Point{numbers[i] * static_cast<double>(image.width),
                     numbers[i + 1] * static_cast<double>(image.height)};
    };
    // Six decimals of a share put a whole pixel a little off, and a box then over a tile's edge.
    const auto snapped = [&](double pixels, Index length) {
        return std::abs(pixels - std::round(pixels)) < 1e-6 * static_cast<double>(length)
                   ? std::round(pixels)
                   : pixels;
    };
    Label label{{}, static_cast<Index>(numbers[0]), {}};
    const auto count = std::ssize(numbers);
    const bool isPose = keypointShape.area() > 0 && count == 5 + keypointShape.area();
    if (count == 5 || count == 6 || isPose) {
        const Point centre = pointAt(1);
        const Point size = pointAt(3);
        label.bounds = {snapped(centre.x - size.x / 2, image.width),
                        snapped(centre.y - size.y / 2, image.height),
                        snapped(centre.x + size.x / 2, image.width),
                        snapped(centre.y + size.y / 2, image.height)};
        if (count == 6)
            label.fields["score"] = numbers[5];
        for (Index i = 5; isPose && i < count; i += keypointShape.height) {
            const Point point = pointAt(i);
            label.keypoints.insert(label.keypoints.end(),
                                   {point.x, point.y,
                                    keypointShape.height == 3 ? numbers[i + 2]
                                    : point == Point{}        ? 0
                                                              : 2});
        }
        return label;
    }
    if (looksLikePose(numbers))
        refuse("its numbers", "they are a pose, which needs a data file with its kpt_shape");
    if (count < 7 || count % 2 == 0)
        refuse("its numbers", "there are ", count,
               ": a box has 5, and a polygon a class and at least three pairs");
    Ring ring;
    for (Index i = 1; i < count; i += 2)
        ring.push_back({snapped(pointAt(i).x, image.width), snapped(pointAt(i).y, image.height)});
    label.polygons = {{ring}};
    label.isOriented = ring.size() == 4;
    return label;
}

} // namespace

void parseYoloLines(std::string_view text, Size keypointShape, LabelSet& set,
                    LabelledImage& image) {
    addLabelLines(text, set, image, [&](const LineWords& words) -> std::optional<Label> {
        // The shares of an image that cannot be read mean nothing, and the image is reported.
        if (image.size == Size{}) {
            ++set.labelCount;
            return std::nullopt;
        }
        std::vector<double> numbers;
        for (const std::string_view word : words) {
            const auto number = labelNumberOf(word);
            if (!number)
                refuse('"' + printable(word) + '"', "it is not a number");
            numbers.push_back(*number);
        }
        if (numbers[0] < 0 || numbers[0] >= kMostClasses || numbers[0] != std::floor(numbers[0]))
            refuse("its class", "it must be a whole number from 0 to ", kMostClasses - 1);
        Label label = labelOf(numbers, keypointShape, image.size);
        nameClass(set, label.category, {});
        return label;
    });
}

} // namespace warplens::dataset
