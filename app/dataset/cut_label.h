#pragma once

#include "app/dataset/labels.h"

namespace warplens::dataset {

/// The part of a label that a tile keeps, as a COCO annotation in the tile's coordinates. It has no
/// ids yet, and "category_id" is the category's position.
Json cutLabel(const Label& label, const Box& tile);

/// A whole number is written without a point, as label files have it.
Json numberJson(double value);

} // namespace warplens::dataset
