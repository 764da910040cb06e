// Polygons are repaired and cut by GEOS, as Shapely and so SAHI do it. Any thread may call these.
#pragma once

#include "app/dataset/labels.h"

namespace warplens::dataset {

/// The area that the outlines enclose, as polygons that cross neither themselves nor each other.
/// Those that are so already keep their points. Refuses a scribble, whose repair would take long.
std::vector<Polygon> repaired(const std::vector<Polygon>& polygons);

/// Of repaired polygons. A stray edge or point of the cut is left out.
std::vector<Polygon> cutPolygons(const std::vector<Polygon>& polygons, const Bounds& tile);

/// The area of that cut without making it, for the planner's many settings.
double areaWithin(const std::vector<Polygon>& polygons, const Bounds& tile);
Bounds boundsOf(const std::vector<Polygon>& polygons);

/// One outline for formats that have no holes or no parts: the rings are joined by cuts of no
/// width.
Ring joinedRings(const std::vector<Ring>& rings);

} // namespace warplens::dataset
