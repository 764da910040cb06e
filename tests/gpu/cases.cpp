#include "tests/gpu/cases.h"

#include <cmath>

namespace warplens::test {

std::vector<GridOptions> allGridOptions() {
    std::vector<GridOptions> all;
    for (const Interpolation mode : kModes) {
        for (const GridPadding padding : kGridPaddings) {
            all.push_back({mode, padding, false});
            all.push_back({mode, padding, true});
        }
    }
    return all;
}

Tensor withRandomStrides(Dice& dice, const Tensor& tensor) {
    Tensor copy = dice.strided(tensor.type(), tensor.shape(), tensor.view().packing());
    copyValues(tensor.view(), copy.mutableView());
    return copy;
}

Tensor randomSource(Dice& dice, Index longestSide) {
    const auto side = [&] { return dice.between(1, dice.between(0, 4) == 0 ? 3 : longestSide); };
    const Shape shape{dice.oneOf<Index>({1, 1, 2, 3}), dice.oneOf<Index>({1, 1, 2, 3, 3, 4, 5, 19}),
                      side(), side()};
    const PixelType type = dice.oneOf({PixelType::U8, PixelType::U16, PixelType::F32});
    const Tensor packed =
        dice.noise(type, shape, dice.oneOf({Packing::Planar, Packing::Interleaved}));
    return dice.flip() ? packed : withRandomStrides(dice, packed);
}

Fill randomFill(Dice& dice, const Tensor& source) {
    Fill fill(dice.flip() ? 1 : source.shape().channels);
    for (double& value : fill)
        value = source.type() == PixelType::F32 ? static_cast<double>(dice.between(-8, 8)) / 8
                                                : static_cast<double>(dice.between(0, 255));
    return fill;
}

Warp randomWarp(Dice& dice, const Tensor& source, Index longestSide) {
    const Size size{dice.between(1, longestSide), dice.between(1, longestSide)};
    const double degrees = dice.real(-180, 180);
    const double scale = std::exp2(dice.real(-2, 2));
    const Affine skew{{1, dice.real(-0.3, 0.3), dice.real(-9, 9), 0, 1, dice.real(-9, 9)}};
    return {skew * turnAboutCentre(degrees, scale, size, source.size()), size,
            kModes[dice.between(0, 2)], kWarpPaddings[dice.between(0, 4)],
            randomFill(dice, source)};
}

Tensor randomGrid(Dice& dice, Index batch, Size size) {
    const double reach = dice.oneOf({0.9, 1.2, 6.0});
    Values points(batch * size.width * size.height * 2);
    for (double& value : points)
        value = dice.between(0, 60) == 0
                    ? dice.oneOf<double>({NAN, HUGE_VAL, -HUGE_VAL, 1e7, -1e10, 1e30, 1, -1})
                    : dice.real(-reach, reach);
    return gridOf(size, points, batch);
}

SlicePlan randomPlan(Dice& dice, Size image) {
    const auto side = [&](Index length) { return dice.between(length / 4 + 1, length + 9); };
    const TileParameters parameters{
        {side(image.width), side(image.height)}, dice.real(0, 0.5), dice.real(0, 0.5)};
    const TileOrder order = dice.oneOf({TileOrder::Rows, TileOrder::Columns});
    return planSlices(image, parameters, order, dice.flip());
}

Case randomCase(Dice& dice) {
    const Tensor source = randomSource(dice, 40);
    const Index kind = dice.between(0, 5);
    if (kind < 2)
        return {source, randomWarp(dice, source, dice.oneOf<Index>({30, 30, 140}))};
    if (kind < 4) {
        const Size size{dice.between(1, 140), dice.between(1, 20)};
        Tensor grid = randomGrid(dice, dice.flip() ? 1 : source.shape().batch, size);
        if (dice.flip())
            grid = withRandomStrides(dice, grid);
        return {source, GridSample{grid.view(), allGridOptions()[dice.between(0, 17)]}, grid};
    }
    const SlicePlan plan = randomPlan(dice, source.size());
    if (kind == 4)
        return {source, TileSheet{plan, randomFill(dice, source)}};
    return {source, TileBatch{plan, randomFill(dice, source), dice.between(0, plan.count() - 1)}};
}

Region randomWindow(Dice& dice, Size whole, Index step) {
    const Index x = dice.between(0, whole.width - 1);
    const Index y = dice.between(0, whole.height - 1);
    return {x, y, dice.between(1, ceilDiv(whole.width - x, step)),
            dice.between(1, ceilDiv(whole.height - y, step)), step};
}

} // namespace warplens::test
