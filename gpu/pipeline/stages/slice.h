#pragma once

#include "gpu/core/validate.h"
#include "gpu/pipeline/setting.h"

namespace warplens::stage {

struct Slice {
    static constexpr std::string_view kName = "slice";
    static constexpr std::string_view kSummary = "Cut overlapping tiles, as SAHI does";

    /// Without it, SAHI's rule chooses the tile from the input's size.
    std::optional<Size> tile = Size{512, 512};
    /// In x and y. Without it, the overlap is 0.2, or that of the rule.
    std::optional<Point> overlap{};
    TileOrder order = TileOrder::Rows;
    /// A tile that is larger than the input keeps its size.
    bool pad = true;
    /// By default what suits the source.
    std::optional<Fill> fill{};
    bool operator==(const Slice&) const = default;

    Settings settings() {
        const auto readTile = [this](std::string_view text) {
            readInto(tile, plainWord(text) == "auto" ? "" : text, "tile");
        };
        return {
            Setting{"tile", "Width and height, or auto for SAHI's choice",
                    [this] { return tile ? textOf(*tile) : "auto"; }, readTile}
                .bare(),
            {"overlap",
             "The share of a tile that its neighbour repeats: one ratio, or two for x and y",
             [this] { return overlapText(); },
             [this](std::string_view text) { readOverlap(text); }},
            setting("order", order,
                    "Number the tiles row by row, as SAHI does, or column by column"),
            setting("pad", pad, "Keep the size of a tile that is larger than the image"),
            setting("fill", fill,
                    "What such a tile is padded with; by default 114, or what suits the source")};
    }

    [[nodiscard]] TileParameters parameters(Size input) const {
        TileParameters chosen = tile ? TileParameters{*tile} : automaticTileParameters(input);
        return overlap ? TileParameters{chosen.tile, overlap->x, overlap->y} : chosen;
    }
    void setParameters(const TileParameters& chosen) {
        const Point ratios{chosen.overlapX, chosen.overlapY};
        tile = chosen.tile;
        overlap = ratios == Point{kDefaultOverlap, kDefaultOverlap} ? std::nullopt
                                                                    : std::optional(ratios);
    }
    [[nodiscard]] SlicePlan plan(Size input) const {
        return planSlices(input, parameters(input), order, pad);
    }

    void readOverlap(std::string_view text) {
        if (text.empty())
            return overlap.reset();
        const std::vector<double> ratios = parseNumberList(text, "overlap");
        if (ratios.size() > 2)
            refuse("overlap", "give one ratio, or two for x and y, not ", ratios.size());
        for (const double ratio : ratios)
            validateOverlap(ratio, "overlap");
        overlap = {ratios.front(), ratios.back()};
    }

    void lower(Lowering& lowering) const {
        const TileBatch tiles{plan(lowering.size()),
                              lowering.stored(fill.value_or(lowering.usualTileFill()))};
        TensorFormat batch = lowering.input();
        if (batch.shape.batch > kMaxTiles * 1000 / tiles.tileCount)
            refuse("tile", "the batch would have more than ", kMaxTiles * 1000, " tiles");
        batch.shape = outputShape(batch.shape, tiles);
        lowering.add(tiles, batch);
    }

private:
    [[nodiscard]] std::string overlapText() const {
        return !overlap ? ""
                        : textOf(overlap->x) +
                              (overlap->x == overlap->y ? "" : ',' + textOf(overlap->y));
    }
};

} // namespace warplens::stage
