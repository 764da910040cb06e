// An oriented box is a polygon of four corners that stays one when it is cut.
#pragma once

#include "app/dataset/labels.h"

namespace warplens::dataset {

/// The corners of a box turned about its centre, clockwise on the screen, as CVAT describes one.
Ring turnedCorners(const Bounds& box, double degrees);
/// The box that those corners were before they were turned.
Bounds unturnedBox(const Ring& rectangle);

/// The same four corners, in an order in which the sides do not cross.
Ring untangled(const Ring& corners);

/// Whether the label has four corners, and fills most of the smallest rectangle around them.
bool isNearlyARectangle(const Label& label);

/// Four corners for the part of a label in a tile. A label of four corners that is whole there
/// keeps them. Otherwise they are the smallest rectangle around the part that lies along the whole
/// object, so that it keeps its angle; they may then reach past the tile.
Ring cornersWithin(const Label& label, const Bounds& tile);

} // namespace warplens::dataset
