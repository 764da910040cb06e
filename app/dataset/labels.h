// A labelled set of images, whichever format it came from.
//
// Labels have their own coordinates: pixel (0, 0) reaches from 0 to 1, so they are half a pixel off
// those of the rest of Warplens.
#pragma once

#include "app/dataset/mask.h"
#include "app/document/json_text.h"
#include "app/io/image.h"

namespace warplens::dataset {

enum class LabelFormat { Coco, Yolo, Dota };

/// What a model learns from the labels, in Ultralytics' words.
enum class Task { Detect, Segment, Pose, Obb, Semantic };

/// How labels saw a photograph that has an EXIF orientation.
enum class Orientation { Upright, Stored };

/// Its first point is not repeated.
using Ring = std::vector<Point>;

struct Bounds {
    double x0 = 0;
    double y0 = 0;
    double x1 = 0;
    double y1 = 0;

    static Bounds of(const Box& box);
    [[nodiscard]] double area() const { return x1 > x0 && y1 > y0 ? (x1 - x0) * (y1 - y0) : 0; }
    [[nodiscard]] Bounds cutTo(const Bounds& other) const;
    /// From the top left, clockwise on the screen.
    [[nodiscard]] Ring corners() const { return {{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}}; }
    bool operator==(const Bounds&) const = default;
};

/// The outline, and then any holes.
using Polygon = std::vector<Ring>;

/// Its shape is its polygons, or else its mask, or else its box.
struct Label {
    std::string id;     ///< for messages: as the file has it, or its line
    Index category = 0; ///< a position in LabelSet::categories
    Bounds bounds;      ///< of the shape, which may reach past the image
    double area = 0;
    std::vector<Polygon> polygons{};
    std::optional<Mask> mask{};
    std::vector<double> keypoints{}; ///< x, y and visibility, for each
    /// Every field of the file that cutting does not change.
    Json fields = Json::object();
    bool isOriented = false; ///< whether its polygon is the four corners of an oriented box
};

/// Of a label's fields, or of a COCO annotation.
bool isCrowd(const Json& fields);

struct LabelledImage {
    std::string name;    ///< as the labels have it, with forward slashes
    Size size{};         ///< empty if neither the labels nor the file tell it
    std::string split{}; ///< "train", "val" or "test", if the set has splits
    std::vector<Label> labels{};
    Json fields = Json::object();
    Path mask{};              ///< the file of its semantic mask, if it has one
    bool sizeIsGiven = false; ///< by the labels or the mask, and not read from the image
};

/// Something that was left out, or taken on trust.
struct Issue {
    std::string kind; ///< docs/datasets.md lists them
    std::string image;
    std::string label;
    std::string reason;
    /// Labels are left out because they could not be read, so an export is not a success.
    bool isNotUnderstood = false;

    [[nodiscard]] std::string text() const;
};

struct LabelSet {
    Path origin;
    LabelFormat format = LabelFormat::Coco;
    std::vector<LabelledImage> images{};
    /// As COCO has them: objects with an id and a name.
    Json categories = Json::array();
    /// The other top-level fields, such as info and licenses.
    Json fields = Json::object();
    /// Where the images may be, the likeliest first.
    std::vector<Path> imageFolders{};
    Index labelCount = 0; ///< in the input, bad ones too
    std::vector<Issue> issues{};
    /// The user's word on it, for the photographs whose labels do not show it.
    std::optional<Orientation> orientation{};
};

/// Counts of what a set has.
struct Contents {
    Index objects = 0;
    Index orientedBoxes = 0;
    Index outlines = 0;  ///< other polygons, and the masks of objects that are no crowds
    Index keypoints = 0; ///< of the object that has most
    Index masks = 0;     ///< semantic ones
    Index notUnderstood = 0;
};

Contents contentsOf(const LabelSet& set);
/// The task that loses least of the labels.
Task taskOf(const LabelSet& set);

std::string categoryName(const Json& categories, Index position);

/// Sets a label's bounds and area from its shape, and adds it. One with no area becomes an issue
/// instead.
void addLabel(LabelSet& set, LabelledImage& image, Label label);

/// Finds the file of each image. Of one that is missing, it gives where it was first looked for.
std::vector<Path> locateImages(const LabelSet& set);

} // namespace warplens::dataset

template <>
struct warplens::Names<warplens::dataset::LabelFormat> {
    using enum dataset::LabelFormat;
    static constexpr auto all = std::to_array<Named<dataset::LabelFormat>>(
        {{Coco, "coco"}, {Yolo, "yolo"}, {Dota, "dota"}});
};

template <>
struct warplens::Names<warplens::dataset::Task> {
    using enum dataset::Task;
    static constexpr auto all = std::to_array<Named<dataset::Task>>({{Detect, "detect"},
                                                                     {Segment, "segment"},
                                                                     {Pose, "pose"},
                                                                     {Obb, "obb"},
                                                                     {Semantic, "semantic"}});
};

template <>
struct warplens::Names<warplens::dataset::Orientation> {
    using enum dataset::Orientation;
    static constexpr auto all =
        std::to_array<Named<dataset::Orientation>>({{Upright, "upright"}, {Stored, "stored"}});
};
