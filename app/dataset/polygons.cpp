#include "app/dataset/polygons.h"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

#include <algorithm>
#include <cmath>

namespace warplens::dataset {
namespace {

/// The time that a repair takes grows faster than the crossings do: 4,000 take seconds.
constexpr Index kMostCrossings = 500;
constexpr Index kMostPairsOfSides = 100'000'000;
/// Of two long rings, only this many points of each are tried as the ends of the cut between them.
constexpr Index kMostJoinPoints = 1024;

GEOSContextHandle_t geos() {
    thread_local const std::unique_ptr<GEOSContextHandle_HS, void (*)(GEOSContextHandle_t)> context(
        GEOS_init_r(), GEOS_finish_r);
    return context.get();
}

struct DestroyGeometry {
    void operator()(GEOSGeometry* geometry) const { GEOSGeom_destroy_r(geos(), geometry); }
};
using Geometry = std::unique_ptr<GEOSGeometry, DestroyGeometry>;

Geometry owned(GEOSGeometry* made) {
    if (!made)
        refuse("its polygon", "it cannot be repaired or cut");
    return Geometry(made);
}

Geometry geometryOf(const Ring& ring) {
    GEOSCoordSequence* points =
        GEOSCoordSeq_create_r(geos(), static_cast<unsigned>(ring.size() + 1), 2);
    for (unsigned i = 0; i <= ring.size(); ++i)
        GEOSCoordSeq_setXY_r(geos(), points, i, ring[i % ring.size()].x, ring[i % ring.size()].y);
    return owned(GEOSGeom_createLinearRing_r(geos(), points));
}

/// GEOS takes over the parts of what it makes.
std::vector<GEOSGeometry*> released(std::vector<Geometry>& parts) {
    std::vector<GEOSGeometry*> pointers(parts.size());
    std::transform(parts.begin(), parts.end(), pointers.begin(),
                   [](Geometry& part) { return part.release(); });
    return pointers;
}

Geometry geometryOf(const Polygon& polygon) {
    std::vector<Geometry> rings;
    for (const Ring& ring : polygon)
        rings.push_back(geometryOf(ring));
    std::vector<GEOSGeometry*> parts = released(rings);
    return owned(GEOSGeom_createPolygon_r(geos(), parts[0], parts.data() + 1,
                                          static_cast<unsigned>(parts.size() - 1)));
}

Geometry geometryOf(const std::vector<Polygon>& polygons) {
    std::vector<Geometry> parts;
    parts.reserve(polygons.size());
    for (const Polygon& polygon : polygons)
        parts.push_back(geometryOf(polygon));
    return owned(GEOSGeom_createCollection_r(geos(), GEOS_MULTIPOLYGON, released(parts).data(),
                                             static_cast<unsigned>(parts.size())));
}

Ring ringOf(const GEOSGeometry* geometry) {
    const GEOSCoordSequence* points = GEOSGeom_getCoordSeq_r(geos(), geometry);
    unsigned count = 0;
    GEOSCoordSeq_getSize_r(geos(), points, &count);
    Ring ring(count - 1);
    for (unsigned i = 0; i < ring.size(); ++i)
        GEOSCoordSeq_getXY_r(geos(), points, i, &ring[i].x, &ring[i].y);
    return ring;
}

void collectPolygons(const GEOSGeometry* geometry, std::vector<Polygon>& polygons) {
    const int type = GEOSGeomTypeId_r(geos(), geometry);
    if (type == GEOS_POLYGON && GEOSisEmpty_r(geos(), geometry) == 0) {
        Polygon& polygon =
            polygons.emplace_back(Polygon{ringOf(GEOSGetExteriorRing_r(geos(), geometry))});
        for (int hole = 0; hole < GEOSGetNumInteriorRings_r(geos(), geometry); ++hole)
            polygon.push_back(ringOf(GEOSGetInteriorRingN_r(geos(), geometry, hole)));
    } else if (type == GEOS_MULTIPOLYGON || type == GEOS_GEOMETRYCOLLECTION) {
        for (int part = 0; part < GEOSGetNumGeometries_r(geos(), geometry); ++part)
            collectPolygons(GEOSGetGeometryN_r(geos(), geometry, part), polygons);
    }
}

std::vector<Polygon> polygonsOf(const Geometry& geometry) {
    std::vector<Polygon> polygons;
    collectPolygons(geometry.get(), polygons);
    return polygons;
}

/// The area of a region is the integral of x along its outline's y. Clamping both to the tile gives
/// the area inside it.
double ringAreaWithin(const Ring& ring, const Bounds& tile) {
    const double width = tile.x1 - tile.x0;
    const auto integralTo = [&](double x) {
        const double inside = std::clamp(x, 0.0, width);
        return inside * inside / 2 + std::max(x - width, 0.0) * width;
    };
    double area = 0;
    Point from = ring.back();
    for (const Point to : ring) {
        const double y0 = std::clamp(from.y, tile.y0, tile.y1);
        const double y1 = std::clamp(to.y, tile.y0, tile.y1);
        if (y0 != y1) {
            const double slope = (to.x - from.x) / (to.y - from.y);
            const double a = from.x - tile.x0 + slope * (y0 - from.y);
            const double b = from.x - tile.x0 + slope * (y1 - from.y);
            const bool straight =
                std::abs(b - a) < 1e-6 || (std::min(a, b) >= 0 && std::max(a, b) <= width);
            area += (y1 - y0) * (straight ? std::clamp((a + b) / 2, 0.0, width)
                                          : (integralTo(b) - integralTo(a)) / (b - a));
        }
        from = to;
    }
    return std::abs(area);
}

bool isScribble(const std::vector<Polygon>& polygons) {
    // Each side runs from left to right, so that only those that overlap in x are compared.
    using Side = std::pair<Point, Point>;
    std::vector<Side> sides;
    for (const Polygon& polygon : polygons) {
        Point from = polygon.front().back();
        for (const Point to : polygon.front()) {
            sides.push_back(from.x <= to.x ? Side(from, to) : Side(to, from));
            from = to;
        }
    }
    std::sort(sides.begin(), sides.end(),
              [](const Side& a, const Side& b) { return a.first.x < b.first.x; });
    const auto parts = [](const Side& line, const Side& other) {
        const auto offsetOf = [&](Point point) {
            return (line.second.x - line.first.x) * (point.y - line.first.y) -
                   (line.second.y - line.first.y) * (point.x - line.first.x);
        };
        return offsetOf(other.first) * offsetOf(other.second) < 0;
    };
    Index crossings = 0;
    Index pairs = 0;
    for (auto side = sides.begin(); side != sides.end(); ++side) {
        for (auto other = side + 1; other != sides.end() && other->first.x < side->second.x;
             ++other, ++pairs)
            crossings += parts(*side, *other) && parts(*other, *side) ? 1 : 0;
        if (crossings > kMostCrossings || pairs > kMostPairsOfSides)
            return true;
    }
    return false;
}

} // namespace

std::vector<Polygon> repaired(const std::vector<Polygon>& polygons) {
    if (GEOSisValid_r(geos(), geometryOf(polygons).get()) == 1)
        return polygons;
    if (isScribble(polygons))
        refuse("its polygon", "it is too tangled to be repaired; the limit is ", kMostCrossings,
               " crossings");
    // Each by itself: repaired together, the overlap of two parts would become a hole.
    std::vector<Polygon> parts;
    for (const Polygon& polygon : polygons)
        collectPolygons(owned(GEOSMakeValid_r(geos(), geometryOf(polygon).get())).get(), parts);
    return polygonsOf(owned(GEOSUnaryUnion_r(geos(), geometryOf(parts).get())));
}

std::vector<Polygon> cutPolygons(const std::vector<Polygon>& polygons, const Bounds& tile) {
    if (const Bounds all = boundsOf(polygons); all.cutTo(tile) == all)
        return polygons;
    const Geometry box =
        owned(GEOSGeom_createRectangle_r(geos(), tile.x0, tile.y0, tile.x1, tile.y1));
    return polygonsOf(owned(GEOSIntersection_r(geos(), geometryOf(polygons).get(), box.get())));
}

double areaWithin(const std::vector<Polygon>& polygons, const Bounds& tile) {
    double area = 0;
    for (const Polygon& polygon : polygons) {
        for (std::size_t ring = 0; ring < polygon.size(); ++ring)
            area += (ring == 0 ? 1 : -1) * ringAreaWithin(polygon[ring], tile);
    }
    return area;
}

Bounds boundsOf(const std::vector<Polygon>& polygons) {
    Bounds all{HUGE_VAL, HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    for (const Polygon& polygon : polygons) {
        for (const Point point : polygon.front())
            all = {std::min(all.x0, point.x), std::min(all.y0, point.y), std::max(all.x1, point.x),
                   std::max(all.y1, point.y)};
    }
    return polygons.empty() ? Bounds{} : all;
}

Ring joinedRings(const std::vector<Ring>& rings) {
    Ring joined = rings.front();
    for (auto ring = rings.begin() + 1; ring != rings.end(); ++ring) {
        double least = HUGE_VAL;
        std::ptrdiff_t leave = 0;
        std::size_t enter = 0;
        const Index joinedStep = ceilDiv(std::ssize(joined), kMostJoinPoints);
        const Index ringStep = ceilDiv(std::ssize(*ring), kMostJoinPoints);
        for (std::ptrdiff_t i = 0; i < std::ssize(joined); i += joinedStep) {
            for (std::size_t j = 0; j < ring->size(); j += ringStep) {
                const Point step{joined[i].x - (*ring)[j].x, joined[i].y - (*ring)[j].y};
                if (const double apart = step.x * step.x + step.y * step.y; apart < least)
                    std::tie(least, leave, enter) = std::tuple(apart, i, j);
            }
        }
        Ring detour;
        for (std::size_t k = 0; k <= ring->size(); ++k)
            detour.push_back((*ring)[(enter + k) % ring->size()]);
        detour.push_back(joined[leave]);
        joined.insert(joined.begin() + leave + 1, detour.begin(), detour.end());
    }
    return joined;
}

} // namespace warplens::dataset
