// Each structure lists its fields once, in `fields`, and a Writer or a Reader walks that list.

#include "app/document/session.h"

#include "app/document/json_archive.h"

namespace warplens::archive {

void fields(auto& visit, RawFormat& raw) {
    visit("type", raw.type);
    visit("shape", raw.dimensions);
    visit("row_pitch", raw.rowPitch);
    visit("offset", raw.offset);
    visit("bgr", raw.bgr);
}

void fields(auto& visit, InputFile& file) {
    const ReadOptions usual;
    ReadOptions& reading = file.reading;
    visit("path", file.path);
    visit("layout", reading.layout);
    visit("key", reading.key, usual.key);
    visit("page", reading.page, usual.page);
    visit("ignore_orientation", reading.ignoresOrientation, usual.ignoresOrientation);
    visit("palette_indices", reading.paletteIndices, usual.paletteIndices);
    visit("pages_are_bands", reading.pagesAreBands, usual.pagesAreBands);
    visit("raw", reading.raw, usual.raw);
}

void fields(auto& visit, WarpSettings& warp) {
    visit("matrix", warp.matrix);
    visit("convention", warp.convention);
    visit("size", warp.size);
    visit("mode", warp.mode);
    visit("padding", warp.padding);
    visit("fill", warp.fill);
    const WarpSettings usual;
    visit("arithmetic", warp.arithmetic, usual.arithmetic);
    visit("like", warp.like, usual.like);
    visit("crop", warp.crop, usual.crop);
    visit("place", warp.place, usual.place);
    visit("flip", warp.flip, usual.flip);
}

void fields(auto& visit, GridRecipe& recipe) {
    visit("base", recipe.base);
    visit("size", recipe.size);
    visit("align_corners", recipe.alignCorners);
    visit("theta", recipe.theta);
    visit("parameters", recipe.parameters);
    visit("formula_x", recipe.formulaX);
    visit("formula_y", recipe.formulaY);
    visit("file", recipe.file);
    visit("units", recipe.units);
    visit("mesh_offsets", recipe.meshOffsets);
    visit("typed_points", recipe.typedPoints);
}

void fields(auto& visit, GridSettings& grid) {
    visit("recipe", grid.recipe);
    visit("mode", grid.options.mode);
    visit("padding", grid.options.padding);
    visit("align_corners", grid.options.alignCorners);
}

void fields(auto& visit, SliceSettings& slice) {
    visit("automatic", slice.automatic);
    visit("tile", slice.manual.tile);
    visit("overlap_x", slice.manual.overlapX);
    visit("overlap_y", slice.manual.overlapY);
    visit("order", slice.order);
    visit("pad", slice.pad);
    visit("fill", slice.fill);
}

void fields(auto& visit, ValueMap& values) {
    visit("reversed", values.reversed);
    visit("gain", values.gain);
    visit("bias", values.bias);
}

void fields(auto& visit, DatasetSettings& dataset) {
    visit("labels", dataset.labels);
    visit("images", dataset.images);
    visit("min_area_ratio", dataset.minAreaRatio);
}

void fields(auto& visit, Side& side) {
    visit("backend", side.backend);
    visit("mode", side.variant.mode);
    visit("warp_padding", side.variant.warpPadding);
    visit("grid_padding", side.variant.gridPadding);
    visit("align_corners", side.variant.alignCorners);
    visit("file", side.file);
    const Side usual;
    visit("arithmetic", side.variant.arithmetic, usual.variant.arithmetic);
    visit("like", side.variant.like, usual.variant.like);
    visit("values", side.values, usual.values);
}

void fields(auto& visit, Document& document) {
    visit("source", document.source);
    visit("operation", document.operation);
    visit("warp", document.warp);
    visit("grid", document.grid);
    visit("slice", document.slice);
    visit("sides", document.sides);
    visit("tolerance", document.tolerance);
    visit("rounding", document.rounding, Rounding::Round);
    visit("dataset", document.dataset, DatasetSettings{});
}

} // namespace warplens::archive

namespace warplens {
namespace {

constexpr std::string_view kFormatName = "warplens-session";
constexpr Index kMaxSessionBytes = 16'000'000;

Path absoluteFolderOf(const Path& file) {
    return std::filesystem::absolute(file).parent_path();
}

} // namespace

std::string formatSession(const Document& document, const Path& folder) {
    Json json{{"format", kFormatName}, {"version", kSessionVersion}};
    json.update(archive::Writer{folder}.write(document));
    return formatJson(json);
}

Document parseSession(std::string_view text, const Path& folder, const std::string& name) {
    const Json json = parseJson(text, name);
    if (!json.is_object() || json.value("format", Json()) != kFormatName)
        refuse(name, "it is not a Warplens session");
    const Json version = json.value("version", Json());
    if (!version.is_number_integer() || version < 1)
        refuse(name, "it has no valid version number");
    if (version > kSessionVersion)
        refuse(name, "it has format version ", version, ", and this Warplens reads up to ",
               kSessionVersion, "; update Warplens to open it");
    Document document;
    archive::Reader{folder, name}.read(json, document);
    if (document.source.path.empty())
        refuse(name, "it names no source");
    return document;
}

void saveSession(const Path& path, const Document& document, Overwrite overwrite) {
    AtomicFile file(path, overwrite);
    file.write(formatSession(document, absoluteFolderOf(path)));
    file.commit();
}

Document readSession(const Path& path) {
    return parseSession(readTextFile(path, kMaxSessionBytes), absoluteFolderOf(path),
                        path.string());
}

std::optional<Path> sessionAmong(const std::vector<Path>& paths) {
    for (const Path& path : paths) {
        if (path.extension() == kSessionExtension)
            return path;
    }
    return std::nullopt;
}

std::string formatGridRecipe(const GridRecipe& recipe) {
    Json json = archive::Writer{}.write(recipe);
    const Json defaults = archive::Writer{}.write(GridRecipe{});
    for (const auto& entry : defaults.items()) {
        if (entry.key() != "base" && json[entry.key()] == entry.value())
            json.erase(entry.key());
    }
    return json.dump();
}

GridRecipe parseGridRecipe(std::string_view text) {
    GridRecipe recipe;
    archive::Reader{{}, "grid"}.read(parseJson(text, "grid"), recipe);
    return recipe;
}

} // namespace warplens
