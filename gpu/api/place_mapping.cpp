#include "gpu/api/place_mapping.h"

#include "gpu/pipeline/coordinates.h"

namespace warplens::api {
namespace {

/// With the item's own matrix in place of the warp's.
CoordinateMap mapWithMatrix(const PipelineRunner& runner, Size source,
                            const GivenMatrices& matrices, Index item) {
    if (matrices.device != kHost)
        refuse("matrices", "points and boxes are mapped on the host, so they must be there too");
    if (item < 0 || item >= matrices.count)
        refuse("item", "there is no item ", item, ", as the matrices make ", matrices.count,
               ", counted from 0");
    Pipeline stages = runner.stages();
    std::get<stage::Warp>(stages[runner.warpStage()].kind).setNumbers(matrices.at(item).m);
    return CoordinateMap(lowerGeometry(std::move(stages), source));
}

void mapOnePlace(const CoordinateMap& map, const PlaceMapping& mapping, Index item,
                 std::span<double> place) {
    const bool goesBack = mapping.direction == PlaceMapping::Direction::ToSource;
    const auto carried = [&](const auto& from) {
        return goesBack ? map.toSource(from, item) : map.toOutput(from, item);
    };
    EdgeBox box;
    if (place.size() == 2) {
        const Point point = carried(Point{place[0], place[1]});
        box = {point.x, point.y, point.x, point.y};
    } else {
        box = carried(EdgeBox{place[0], place[1], place[2], place[3]});
    }
    if (mapping.clips)
        box = box.clippedTo(goesBack ? map.shownBy(item) : EdgeBox::whole(map.output().size()));
    std::copy_n(std::array{box.x0, box.y0, box.x1, box.y1}.begin(), place.size(), place.begin());
}

} // namespace

void mapPlaces(const PipelineRunner& runner, const PlaceMapping& mapping,
               std::span<double> places) {
    const std::optional<GivenMatrices>& matrices = mapping.matrices;
    std::map<Index, CoordinateMap> maps;
    if (!matrices)
        maps.emplace(0, CoordinateMap(lowerGeometry(runner.stages(), mapping.source)));
    if (const Index items = matrices ? matrices->count : maps.at(0).output().batch;
        mapping.items.empty() && items > 1 && !places.empty())
        refuse("item", "the output has ", items, " items, so say which one is meant");

    for (std::size_t i = 0; i < places.size() / mapping.numbers; ++i) {
        const Index item =
            mapping.items.empty() ? 0 : mapping.items[mapping.items.size() == 1 ? 0 : i];
        if (matrices && !maps.contains(item))
            maps.emplace(item, mapWithMatrix(runner, mapping.source, *matrices, item));
        mapOnePlace(maps.at(matrices ? item : 0), mapping, matrices ? 0 : item,
                    places.subspan(i * mapping.numbers, mapping.numbers));
    }
}

} // namespace warplens::api
