// What every version of a session stores alike. Each structure lists its fields once, and a Writer
// or a Reader walks that list.
#pragma once

#include "app/document/document.h"
#include "app/document/grid_recipe.h"
#include "app/document/json_archive.h"

namespace warplens::archive {

void fields(auto& visit, RawFormat& raw) {
    visit("type", raw.type);
    visit("shape", raw.dimensions);
    visit("row_pitch", raw.rowPitch);
    visit("offset", raw.offset);
    visit("bgr", raw.bgr);
    visit("yuv", raw.yuv, RawFormat{}.yuv);
}

void fields(auto& visit, InputFile& file) {
    const ReadOptions usual;
    ReadOptions& reading = file.reading;
    visit("path", file.path);
    visit("layout", reading.layout, usual.layout);
    visit("key", reading.key, usual.key);
    visit("page", reading.page, usual.page);
    visit("ignore_orientation", reading.ignoresOrientation, usual.ignoresOrientation);
    visit("palette_indices", reading.paletteIndices, usual.paletteIndices);
    visit("pages_are_bands", reading.pagesAreBands, usual.pagesAreBands);
    visit("raw", reading.raw, usual.raw);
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
    const Camera usual;
    Camera& camera = recipe.camera;
    visit("camera_matrix", camera.matrix, usual.matrix);
    visit("distortion", camera.distortion, usual.distortion);
    visit("fisheye", camera.isFisheye, usual.isFisheye);
    visit("new_camera_matrix", camera.newMatrix, usual.newMatrix);
    visit("rectification", camera.rectification, usual.rectification);
    visit("calibrated_size", camera.calibratedSize, usual.calibratedSize);
}

void fields(auto& visit, DatasetSettings& dataset) {
    visit("labels", dataset.labels);
    visit("images", dataset.images);
    visit("min_area_ratio", dataset.minAreaRatio);
}

void fields(auto& visit, DetectionSettings& detections) {
    visit("file", detections.file);
    visit("min_score", detections.minScore);
    visit("merge", detections.merges);
}

void fields(auto& visit, PointPair& pair) {
    visit("from", pair.from);
    visit("to", pair.to);
}

void fields(auto& visit, CodeSettings& code) {
    const CodeSettings usual;
    visit("files", code.files, usual.files);
    visit("command", code.command, usual.command);
    visit("entry", code.entry, usual.entry);
    visit("binds", code.binds, usual.binds);
    visit("include_folders", code.includeFolders, usual.includeFolders);
    visit("defines", code.defines, usual.defines);
    visit("feeds_bgr", code.feedsBgr, usual.feedsBgr);
}

void fields(auto& visit, Side& side) {
    const Side usual;
    Overrides& own = side.overrides;
    visit("backend", side.backend);
    visit("mode", own.mode, usual.overrides.mode);
    visit("warp_padding", own.warpPadding, usual.overrides.warpPadding);
    visit("grid_padding", own.gridPadding, usual.overrides.gridPadding);
    visit("align_corners", own.alignCorners, usual.overrides.alignCorners);
    visit("arithmetic", own.arithmetic, usual.overrides.arithmetic);
    visit("like", own.like, usual.overrides.like);
    visit("file", side.file, usual.file);
    visit("pipeline", side.pipeline, usual.pipeline);
    visit("code", side.code, usual.code);
}

void fields(auto& visit, Document& document) {
    const Document usual;
    visit("source", document.source);
    visit("pipeline", document.pipeline);
    visit("sides", document.sides, usual.sides);
    visit("tolerance", document.tolerance, usual.tolerance);
    visit("dataset", document.dataset, usual.dataset);
    visit("detections", document.detections, usual.detections);
    visit("point_pairs", document.pointPairs, usual.pointPairs);
    visit("stages_are_guessed", document.stagesAreGuessed, usual.stagesAreGuessed);
}

} // namespace warplens::archive
