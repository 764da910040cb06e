#include "app/dataset/read_labels.h"
#include "app/dataset/yolo_layout.h"
#include "app/text/numbers.h"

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
    return label;
}

} // namespace

void parseYoloLines(std::string_view text, Size keypointShape, LabelSet& set,
                    LabelledImage& image) {
    for (Index number = 1; !text.empty(); ++number) {
        const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
        const std::string_view line = trimmed(text.substr(0, end));
        text.remove_prefix(
            std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
        if (line.empty() || line.starts_with('#'))
            continue;
        ++set.labelCount;
        const std::string id = concat("on line ", number);
        try {
            std::vector<double> numbers;
            for (const std::string_view word : splitAny(line, " \t")) {
                // A decimal comma, as a script leaves it in some locales.
                std::string plain(word);
                std::replace(plain.begin(), plain.end(), ',', '.');
                numbers.push_back(toNumber(plain).value_or(NAN));
                if (!std::isfinite(numbers.back()))
                    refuse('"' + printable(word) + '"', "it is not a number");
            }
            if (numbers.empty() || numbers[0] < 0 || numbers[0] >= kMostClasses ||
                numbers[0] != std::floor(numbers[0]))
                refuse("its class", "it must be a whole number from 0 to ", kMostClasses - 1);
            if (image.size == Size{})
                refuse("its image", "its size is not known");
            Label label = labelOf(numbers, keypointShape, image.size);
            label.id = id;
            nameClass(set, label.category, {});
            addLabel(set, image, std::move(label));
        } catch (const Error& error) {
            set.issues.push_back({"bad-label", image.name, id, error.what()});
        }
    }
}

} // namespace warplens::dataset
