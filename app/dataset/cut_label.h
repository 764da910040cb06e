#pragma once

#include "app/dataset/labels.h"

namespace warplens::dataset {

/// Under this key a cut label has its four corners, if it was cut as an oriented box.
constexpr const char* kCornersKey = "warplens_corners";

/// The part of a label that a tile keeps, as a COCO annotation in the tile's coordinates. It has no
/// ids yet, and "category_id" is the category's position. Task::Obb makes every label an
/// oriented box, and any other task none.
Json cutLabel(const Label& label, const Box& tile, std::optional<Task> task = {});

/// Of x and y in turn.
Ring ringOfNumbers(const std::vector<double>& numbers);

/// The angle of a box that CVAT turned, in its label's fields; otherwise 0.
double cvatRotationOf(const Json& fields);

/// A whole number is written without a point, as label files have it.
Json numberJson(double value);

} // namespace warplens::dataset
