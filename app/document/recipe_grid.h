// Joins a pipeline's `sample` stages to the application's grids.
#pragma once

#include "app/document/grid_recipe.h"
#include "gpu/pipeline/pipeline.h"

namespace warplens {

/// With the stage's units. A grid that is only named is a recipe in JSON, a preset, or else a file.
GridRecipe recipeOf(const stage::Sample& sample);
void setRecipe(stage::Sample& sample, GridRecipe recipe);
void editRecipe(stage::Sample& sample, const std::function<void(GridRecipe&)>& edit);

/// Whether the file is YAML, XML or a JSON object, none of which is a table of grid points.
bool isCalibrationFile(const Path& path);
Camera readCalibration(const Path& path);

/// Makes a recipe of each grid that text has only named. Its file, if any, is from `folder`, and is
/// not loaded, except that a calibration becomes an undistortion with its numbers.
void resolveGrids(Pipeline& pipeline, const Path& folder = {});

void editGridFiles(Pipeline& pipeline, const std::function<void(InputFile&)>& edit);

} // namespace warplens
