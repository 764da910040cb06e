#include "app/document/document.h"

#include "app/document/recipe_grid.h"
#include "app/document/stored_numbers.h"

#include <utility>

namespace warplens {

void Side::setFile(const InputFile& other) {
    if (std::exchange(file, other).path != other.path)
        pipeline.reset();
    code.reset();
}

Pipeline Document::computedBy(int side) const {
    const Side& chosen = sides[side];
    if (chosen.isFile())
        return pipeline;
    if (!source.image)
        refuse("source", "no image is open");
    return withOverrides(chosen.pipeline.value_or(pipeline), chosen.overrides,
                         factsOf(*source.image));
}

Pipeline Document::stagesInUse(int side) const {
    Pipeline stages = computedBy(side);
    std::erase_if(stages, [](const Stage& stage) { return !stage.isOn; });
    return stages;
}

std::vector<Pipeline*> Document::pipelines() {
    std::vector<Pipeline*> all{&pipeline};
    for (Side& side : sides) {
        if (side.pipeline)
            all.push_back(&*side.pipeline);
    }
    return all;
}

std::optional<int> Document::codeSide() const {
    return sides[0].code ? 0 : sides[1].code ? std::optional(1) : std::nullopt;
}

stage::Slice Document::slicing() const {
    const stage::Slice* slice = firstOn<stage::Slice>(pipeline);
    return slice ? *slice : stage::Slice{.pad = false};
}

void Document::editFiles(const std::function<void(InputFile&, FileRole)>& edit) {
    const auto offer = [&](InputFile& file, FileRole role) {
        if (!file.path.empty())
            edit(file, role);
    };
    offer(source, FileRole::Source);
    for (Pipeline* stages : pipelines())
        editGridFiles(*stages, [&](InputFile& file) { offer(file, FileRole::Grid); });
    for (Side& side : sides)
        offer(side.file, FileRole::Side);
}

std::vector<InputFile> Document::files() const {
    std::vector<InputFile> all;
    Document(*this).editFiles([&](const InputFile& file, FileRole) { all.push_back(file); });
    return all;
}

void dropUnusedStages(Document& document) {
    for (Pipeline* stages : document.pipelines()) {
        std::erase_if(*stages, [](const Stage& stage) { return !stage.isOn; });
        for (Stage& stage : *stages) {
            if (auto* sample = stage.as<stage::Sample>();
                sample && recipeOf(*sample).base != GridBase::File)
                editRecipe(*sample, [](GridRecipe& recipe) { recipe.file = {}; });
        }
    }
}

InputFile loadChannelsFirstInDoubt(ReadOptions reading,
                                   const std::function<InputFile(const ReadOptions&)>& load) {
    try {
        return load(reading);
    } catch (const Error& doubt) {
        if (doubt.field() != "layout" || reading.layout)
            throw;
        try {
            reading.layout = Layout::NCHW;
            return load(reading);
        } catch (const Error&) { // it is no batch
            throw doubt;
        }
    }
}

InputFile loadAgain(const InputFile& file, FileRole role) {
    if (role == FileRole::Grid)
        return InputFile::loadGrid(file.path, file.reading);
    // A session that names no layout for such a batch was saved when that meant nchw.
    return loadChannelsFirstInDoubt(file.reading, [&](const ReadOptions& reading) {
        return InputFile::load(file.path, reading);
    });
}

void loadFiles(Document& document) {
    document.editFiles([](InputFile& file, FileRole role) {
        if (!file.image)
            file = loadAgain(file, role);
    });
}

} // namespace warplens
