#include "app/document/recipe_grid.h"

#include "app/document/grid_generator.h"
#include "app/document/session.h"
#include "app/points/calibration_text.h"
#include "gpu/core/number_text.h"

#include <utility>

namespace warplens {
namespace {

constexpr Index kMaxCalibrationBytes = 4'000'000;

std::string wordFor(const GridRecipe& recipe) {
    if (recipe == GridRecipe{.base = recipe.base} && recipe.base != GridBase::File)
        return nameOf(recipe.base);
    const InputFile& file = recipe.file;
    std::string path = file.path.string();
    const bool isPlainFile =
        recipe == GridRecipe{.base = GridBase::File, .file = {file.path, {}, file.image}};
    return isPlainFile && !path.empty() && !path.starts_with('{') && !findName<GridBase>(path)
               ? path
               : formatGridRecipe(recipe);
}

GridUnits unitsOf(const GridRecipe& recipe, std::optional<GridUnits> chosen) {
    return chosen.value_or(recipe.file.image
                               ? usualUnitsOf(*recipe.file.image, GridUnits::Normalized)
                               : GridUnits::Normalized);
}

class RecipeGrid final : public GridSource {
public:
    explicit RecipeGrid(GridRecipe recipe)
        : GridSource(wordFor(recipe)), m_recipe(std::move(recipe)) {}

    [[nodiscard]] const GridRecipe& recipe() const { return m_recipe; }
    [[nodiscard]] const void* contents() const override { return m_recipe.file.image.get(); }
    [[nodiscard]] std::shared_ptr<const GridPoints> pointsFor(const Shape& input,
                                                              std::optional<GridUnits> units,
                                                              bool alignCorners) const override {
        GridRecipe recipe = m_recipe;
        recipe.units = unitsOf(recipe, units);
        return std::make_shared<GridGenerator>(std::move(recipe), input, alignCorners);
    }

private:
    GridRecipe m_recipe;
};

GridRecipe recipeNamed(const std::string& word) {
    if (word.starts_with('{'))
        return parseGridRecipe(word);
    if (const std::optional<GridBase> base = findName<GridBase>(word))
        return {.base = *base};
    return {.base = GridBase::File, .file = {word}};
}

} // namespace

GridRecipe recipeOf(const stage::Sample& sample) {
    const auto* known = dynamic_cast<const RecipeGrid*>(sample.grid.get());
    GridRecipe recipe = known ? known->recipe() : recipeNamed(sample.grid->word());
    if (sample.units || recipe.units == GridUnits::Normalized)
        recipe.units = unitsOf(recipe, sample.units);
    return recipe;
}

void setRecipe(stage::Sample& sample, GridRecipe recipe) {
    // Once chosen they stay so, as the next file may say other units of itself.
    if (sample.units || recipe.units != unitsOf(recipe, std::nullopt))
        sample.units = recipe.units;
    recipe.units = GridUnits::Normalized;
    sample.grid = std::make_shared<RecipeGrid>(std::move(recipe));
}

void editRecipe(stage::Sample& sample, const std::function<void(GridRecipe&)>& edit) {
    GridRecipe recipe = recipeOf(sample);
    const GridRecipe before = recipe;
    edit(recipe);
    if (recipe.units == before.units && !sample.units &&
        before.units == unitsOf(before, std::nullopt))
        recipe.units = unitsOf(recipe, std::nullopt);
    setRecipe(sample, std::move(recipe));
}

bool isCalibrationFile(const Path& path) {
    const std::string extension = lowerCase(path.extension().string());
    if (extension == ".json")
        return FileReader(path).readText(0, 256).find('{') != std::string::npos;
    return extension == ".yml" || extension == ".yaml" || extension == ".xml";
}

Camera readCalibration(const Path& path) {
    return parseCalibration(readTextFile(path, kMaxCalibrationBytes), path.string());
}

void resolveGrids(Pipeline& pipeline, const Path& folder) {
    for (std::size_t place = 0; place < pipeline.size(); ++place) {
        auto* sample = pipeline[place].as<stage::Sample>();
        try {
            if (sample)
                editRecipe(*sample, [&](GridRecipe& recipe) {
                    if (Path& path = recipe.file.path; !path.empty() && !folder.empty())
                        path = std::filesystem::weakly_canonical(folder / path);
                    // A missing file is left for its loading to report.
                    if (std::error_code unseen; recipe.base == GridBase::File &&
                                                std::filesystem::exists(recipe.file.path, unseen) &&
                                                isCalibrationFile(recipe.file.path)) {
                        recipe.base = GridBase::Undistort;
                        recipe.camera = readCalibration(std::exchange(recipe.file, {}).path);
                    }
                });
        } catch (...) {
            throw inStage(currentError(), place, stage::Sample::kName);
        }
    }
}

void editGridFiles(Pipeline& pipeline, const std::function<void(InputFile&)>& edit) {
    for (Stage& stage : pipeline) {
        if (auto* sample = stage.as<stage::Sample>())
            editRecipe(*sample, [&](GridRecipe& recipe) { edit(recipe.file); });
    }
}

} // namespace warplens
