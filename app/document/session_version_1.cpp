#include "app/document/session_version_1.h"

#include "app/document/like_options.h"
#include "app/document/session_fields.h"

namespace warplens::archive {

struct Version1Warp {
    stage::Warp warp{};
    std::optional<std::string> like{};
    std::optional<Box> crop{};
    std::optional<Box> place{};
    std::string flip = "none";
};

struct Version1Grid {
    GridRecipe recipe{};
    GridOptions options{};
};

struct Version1Slice {
    bool automatic = false;
    TileParameters manual{{512, 512}};
    TileOrder order = TileOrder::Rows;
    bool pad = false;
    Fill fill{kDefaultSliceFill};
};

/// Channel c of a side's file is gain[c] × a sampled channel + bias[c].
struct Version1Values {
    bool reversed = false;
    std::vector<double> gain{};
    std::vector<double> bias{};
};

struct Version1Side {
    std::optional<Version1Values> values{};
};

struct Version1 {
    std::string operation = "warp";
    Version1Warp warp{};
    Version1Grid grid{};
    Version1Slice slice{};
    Rounding rounding = Rounding::Round;
    std::array<Version1Side, 2> sides{};
};

void fields(auto& visit, Version1Warp& old) {
    visit("matrix", old.warp.matrix);
    visit("convention", old.warp.convention);
    visit("size", old.warp.size);
    visit("mode", old.warp.mode);
    visit("padding", old.warp.padding);
    visit("fill", old.warp.fill);
    visit("arithmetic", old.warp.arithmetic);
    visit("like", old.like);
    visit("crop", old.crop);
    visit("place", old.place);
    visit("flip", old.flip);
}

void fields(auto& visit, Version1Grid& grid) {
    visit("recipe", grid.recipe);
    visit("mode", grid.options.mode);
    visit("padding", grid.options.padding);
    visit("align_corners", grid.options.alignCorners);
}

void fields(auto& visit, Version1Slice& slice) {
    visit("automatic", slice.automatic);
    visit("tile", slice.manual.tile);
    visit("overlap_x", slice.manual.overlapX);
    visit("overlap_y", slice.manual.overlapY);
    visit("order", slice.order);
    visit("pad", slice.pad);
    visit("fill", slice.fill);
}

void fields(auto& visit, Version1Values& values) {
    visit("reversed", values.reversed);
    visit("gain", values.gain);
    visit("bias", values.bias);
}

void fields(auto& visit, Version1Side& side) {
    visit("values", side.values);
}

void fields(auto& visit, Version1& old) {
    visit("operation", old.operation);
    visit("warp", old.warp);
    visit("grid", old.grid);
    visit("slice", old.slice);
    visit("rounding", old.rounding);
    visit("sides", old.sides);
}

} // namespace warplens::archive

namespace warplens {
namespace {

using archive::Version1;

/// The stages that give the pixels which version 1 gave: its cubic was that of an OpenCV without
/// IPP, and its Pillow did not know alpha.
Pipeline version1Resize(const Version1& old, const std::string& like, bool isPlaced) {
    const stage::Warp& warp = old.warp.warp;
    LikeOptions options{.like = like == "opencv-cubic" ? "opencv-cubic-fixed" : like,
                        .size = warp.size,
                        .fill = warp.fill,
                        .arithmetic = warp.arithmetic,
                        .rounding = old.rounding,
                        .alpha = AlphaUse::Plain};
    if (isPlaced) {
        options.crop = old.warp.crop;
        options.place = old.warp.place;
        options.flip = parseMirroring(old.warp.flip, "flip");
    }
    return stagesOf(options);
}

Pipeline version1Stages(const Version1& old) {
    Pipeline stages;
    const auto keep = [&](const StageKind& kind, bool isOn, bool wasSet) {
        if (isOn || wasSet)
            stages.push_back({kind, isOn});
    };
    stage::Warp warp = old.warp.warp;
    const bool warpWasSet = warp != stage::Warp{.size = old.warp.like ? warp.size : std::nullopt,
                                                .fill = old.warp.like ? warp.fill : Fill{0}};
    warp.rounding = old.rounding;
    keep(warp, old.operation == "warp" && !old.warp.like, warpWasSet);
    for (const Stage& stage :
         old.warp.like ? version1Resize(old, *old.warp.like, true) : Pipeline{})
        keep(stage.kind, old.operation == "warp", true);

    stage::Sample sample{.options = old.grid.options, .rounding = old.rounding};
    // Version 1 went by the stored units, whatever the file says of itself.
    if (old.grid.recipe.file.path.extension() == ".flo")
        sample.units = old.grid.recipe.units;
    setRecipe(sample, old.grid.recipe);
    keep(sample, old.operation == "grid",
         old.grid.recipe != GridRecipe{} || old.grid.options != GridOptions{});

    const archive::Version1Slice& tiles = old.slice;
    stage::Slice slice{.order = tiles.order, .pad = tiles.pad, .fill = tiles.fill};
    slice.setParameters(tiles.manual);
    const bool slices = old.operation == "slice";
    keep(slice, slices && !tiles.automatic,
         tiles.automatic ? tiles.manual != archive::Version1Slice{}.manual
                         : slice != stage::Slice{.pad = false, .fill = Fill{kDefaultSliceFill}});
    slice.tile.reset();
    slice.overlap.reset();
    keep(slice, slices && tiles.automatic, tiles.automatic);
    return stages;
}

/// Takes a file's values back to the source's units and order.
Pipeline undoing(const archive::Version1Values& values) {
    Pipeline stages{{stage::Normalize{.mean = values.bias, .deviation = values.gain}}};
    if (values.reversed)
        stages.push_back({stage::Channels{}});
    return stages;
}

} // namespace

void readVersion1Settings(const Json& json, const Path& folder, const std::string& name,
                          Document& document) {
    Version1 old;
    archive::Reader{folder, name}.read(json, old);
    try {
        if (old.operation != "warp" && old.operation != "grid" && old.operation != "slice")
            refuseChoice(old.operation, {"warp", "grid", "slice"}, "operation");
        document.pipeline = version1Stages(old);
        for (const int number : {0, 1}) {
            Side& side = document.sides[number];
            if (const auto& values = old.sides[number].values; values && side.isFile())
                side.pipeline = undoing(*values);
            if (!side.overrides.like || side.isFile() || old.operation != "warp")
                continue;
            // A side's own library dropped the crop, the place and the flip. It stays an override
            // where that gives the same.
            const std::string like = *side.overrides.like;
            if (old.warp.like || like.starts_with("pillow") || like == "opencv-cubic") {
                side.pipeline = version1Resize(old, like, false);
                side.overrides.like.reset();
            }
        }
    } catch (const Error& error) {
        refuse(name, error.what());
    }
}

} // namespace warplens
