#include "app/document/pipeline_file.h"

#include "app/document/preprocessor.h"
#include "app/document/recipe_grid.h"
#include "app/document/session.h"
#include "app/io/read.h"
#include "gpu/core/number_text.h"
#include "gpu/pipeline/text.h"

namespace warplens {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPreprocessorName = "preprocessor_config.json";
constexpr Index kMostJsonBytes = 16'000'000;

Pipeline firstSideOf(const Path& session) {
    Document document = readSession(session);
    dropUnusedStages(document);
    const Side& side = document.sides[0];
    if (side.isFile())
        return document.pipeline;
    // What an override makes of a warp depends on the source's size.
    if (side.overrides == Overrides{})
        return side.pipeline.value_or(document.pipeline);
    loadFiles(document);
    return document.computedBy(0);
}

bool holdsAMatrix(const Path& path) {
    try {
        readMatrix(path);
        return true;
    } catch (const Error&) {
        return false;
    }
}

/// A mistake after the first stage leaves it pipeline text, so that the mistake is reported.
bool holdsPipelineText(const Path& path) {
    try {
        return !parsePipeline(readTextFile(path, kMostPipelineBytes)).empty();
    } catch (const Error& error) {
        return error.stage() > 0U;
    }
}

} // namespace

Pipeline readPipeline(const Path& given) {
    const Path path = fs::is_directory(given) ? given / kPreprocessorName : given;
    const std::string text = readTextFile(path, kMostJsonBytes);
    if (text.find('\0') != std::string::npos)
        refuse(path.string(), "it is not text. A pipeline's file holds pipeline text, a session or "
                              "a preprocessor_config.json");
    const Path folder = fs::absolute(path).parent_path();
    const bool isJson = trimmed(text).starts_with('{');
    const Json json = isJson ? parseJson(text, path.string()) : Json();
    // DETR's preprocessor files have a "format" too, which is that of its labels.
    if (isJson && json.value("format", Json()) == kSessionFormat)
        return firstSideOf(path);
    try {
        const auto modelConfig = [&] {
            const Path beside = folder / "config.json";
            return fs::exists(beside)
                       ? parseJson(withNonFiniteAsNull(readTextFile(beside, kMostJsonBytes)),
                                   beside.string())
                       : Json();
        };
        Pipeline pipeline = parsePipeline(isJson ? preprocessorText(json, modelConfig) : text);
        resolveGrids(pipeline, folder);
        return pipeline;
    } catch (const Error& error) {
        refuse(path.string(), error.what());
    }
}

bool looksLikePipeline(const Path& path) {
    const std::string extension = lowerCase(path.extension().string());
    if (extension == ".txt")
        return holdsPipelineText(path) && !holdsAMatrix(path);
    return extension == ".pipeline" || path.filename().string().ends_with("processor_config.json");
}

Pipeline pipelineFrom(const std::string& given) {
    std::error_code notAName;
    const Path path = given;
    // One word with a dot or a slash can only be meant as a file, and is best refused as one.
    const bool isAName = given.find_first_of(" |\n=") == std::string::npos &&
                         given.find_first_of("./") != std::string::npos;
    if (isAName || fs::is_regular_file(path, notAName) ||
        fs::exists(path / kPreprocessorName, notAName))
        return readPipeline(path);
    Pipeline pipeline = parsePipeline(given);
    resolveGrids(pipeline);
    return pipeline;
}

} // namespace warplens
