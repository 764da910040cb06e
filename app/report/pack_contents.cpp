#include "app/report/pack_contents.h"

#include "app/document/recipe_grid.h"
#include "app/io/samples.h"
#include "app/io/write.h"
#include "app/text/format.h"
#include "gpu/core/contains.h"

namespace warplens::report {
namespace {

bool isOnTheDisk(const Path& path) {
    std::error_code missing;
    return std::filesystem::is_regular_file(path, missing);
}

/// Each file has a folder of its own, so that it keeps its name whatever the others are called.
class NumberedFiles {
public:
    NumberedFiles(PackContents& contents, const code::ScratchFolder& scratch)
        : m_contents(contents), m_scratch(scratch) {}

    std::string newName(const Path& path) {
        std::string name = path.filename();
        std::replace(name.begin(), name.end(), '\\', '_');
        return fmt::format("files/{}/{}", ++m_count, name);
    }

    std::string addCopy(const Path& path, const std::string& wantedName = {}) {
        if (!isOnTheDisk(path))
            const FileReader refusesWithTheCause(path);
        const auto [known, isNew] = m_names.try_emplace(std::filesystem::canonical(path));
        if (isNew) {
            known->second = wantedName.empty() ? newName(path) : wantedName;
            m_contents.files[known->second] = path;
        }
        return known->second;
    }

    /// How the file was read no longer applies, as this writes what came of that.
    InputFile addPixels(const InputFile& file, FileRole role) {
        const Image& image = *file.image;
        const std::string extension =
            role == FileRole::Grid || image.facts.isArray ? ".npy" : losslessExtension(image);
        const std::string name = newName(Path(file.path).replace_extension(extension));
        const Path written = m_scratch.path() / fmt::format("pixels{}{}", m_count, extension);
        writeImage(written, image, Overwrite::Refuse);
        m_contents.files[name] = written;
        ReadOptions reading{.paletteIndices = file.reading.paletteIndices};
        if (extension == ".npy" && role != FileRole::Grid)
            reading.layout = image.layout;
        return {name, reading};
    }

private:
    PackContents& m_contents;
    const code::ScratchFolder& m_scratch;
    std::map<Path, std::string> m_names;
    int m_count = 0;
};

/// A flow file says what its units are, and the array that takes its place does not.
void stateUnitsOfGridsInMemory(Document& document) {
    for (Pipeline* stages : document.pipelines()) {
        for (Stage& stage : *stages) {
            auto* sample = stage.as<stage::Sample>();
            if (const GridRecipe recipe = sample ? recipeOf(*sample) : GridRecipe{};
                sample && recipe.file.image && !isOnTheDisk(recipe.file.path))
                sample->units = recipe.units;
        }
    }
}

} // namespace

PackContents contentsOf(const Document& document, const code::ScratchFolder& scratch,
                        const Progress& progress) {
    PackContents contents{document};
    Document& packed = contents.document;
    for (Side& side : packed.sides) {
        if (side.code) {
            side.file = {};
            addCodeFiles(*side.code, contents);
        }
    }
    const std::string labelledName =
        document.dataset.labels.empty() ? "" : addLabels(document, scratch, contents, progress);

    Document inUse = packed;
    dropUnusedStages(inUse);
    const std::vector<InputFile> needed = inUse.files();
    NumberedFiles files(contents, scratch);
    stateUnitsOfGridsInMemory(packed);
    packed.editFiles([&](InputFile& file, FileRole role) {
        progress(1);
        if (role != FileRole::Grid && isBuiltIn(file.path))
            return;
        if (!isOnTheDisk(file.path) && file.image)
            file = files.addPixels(file, role);
        else if (isOnTheDisk(file.path) || contains(needed, file))
            file.path = files.addCopy(file.path, role == FileRole::Source ? labelledName : "");
        else
            file.path =
                files.newName(file.path); // of a stage that is off, and it was missing here too
    });
    if (Path& detections = packed.detections.file; !detections.empty())
        detections = files.addCopy(detections);
    return contents;
}

} // namespace warplens::report
