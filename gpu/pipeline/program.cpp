#include "gpu/pipeline/program.h"

namespace warplens {

Affine Move::outputToInput() const {
    const auto alongX = static_cast<double>(direction.x);
    const auto alongY = static_cast<double>(direction.y);
    const Affine shift =
        Affine::translation(static_cast<double>(origin.x), static_cast<double>(origin.y));
    return shift *
           (transposes ? Affine{{0, alongX, 0, alongY, 0, 0}} : Affine::scaling(alongX, alongY));
}

bool Step::needsWholeInput() const {
    return !as<Move>() && !as<TileBatch>() && !as<Resample>() && !as<ValueChange>();
}

bool Step::picksValues() const {
    return std::visit(
        Overloaded{[](const Move&) { return true; }, [](const TileBatch&) { return true; },
                   [](const TileSheet&) { return true; },
                   [](const Warp& warp) { return warp.mode == Interpolation::Nearest; },
                   [](const Perspective& warp) { return warp.mode == Interpolation::Nearest; },
                   [](const GridStep& grid) { return grid.options.mode == Interpolation::Nearest; },
                   [](const Resample& resample) { return resample.isNearest(); },
                   [](const YuvDecode&) { return false; },
                   [](const ValueChange& change) {
                       return !change.hasArithmetic() && change.finish.kind == Finish::Kind::None;
                   }},
        work);
}

const Fill* Step::fill() const {
    return std::visit(
        [](const auto& kind) -> const Fill* {
            if constexpr (requires { kind.fill; })
                return &kind.fill;
            return nullptr;
        },
        work);
}

std::optional<Affine> Step::outputToInput() const {
    if (const auto* move = as<Move>())
        return move->outputToInput();
    if (const auto* warp = as<Warp>())
        return warp->outputToSource;
    if (const auto* resample = as<Resample>())
        return resample->outputToInput();
    return as<ValueChange>() || as<YuvDecode>() ? std::optional(Affine{}) : std::nullopt;
}

} // namespace warplens
