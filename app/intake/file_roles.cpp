#include "app/intake/file_roles.h"

#include "app/boxes/detections.h"
#include "app/document/pipeline_file.h"
#include "app/document/recipe_grid.h"
#include "app/io/read.h"
#include "gpu/core/contains.h"
#include "gpu/core/number_text.h"

#include <regex>

namespace warplens {
namespace {

bool extensionIsAmong(const Path& path, std::initializer_list<std::string_view> extensions) {
    return contains(extensions, lowerCase(path.extension().string()));
}

bool isTensorFile(const Path& path) {
    return extensionIsAmong(path, {".npy", ".npz", ".safetensors", ".pb", ".raw", ".bin", ".dat"});
}

bool isPictureOrFrame(const Path& path) {
    return (hasImageExtension(path) && !isTensorFile(path)) ||
           extensionIsAmong(path, {".yuv", ".nv12", ".nv21", ".i420", ".yuyv", ".uyvy", ".p010"});
}

bool isNamedAsOutput(const Path& path) {
    static const std::regex word(
        "(^|[^a-z])(out|outputs?|results?|dst|theirs|deployed|blob|actual)([^a-z]|$)");
    return std::regex_search(lowerCase(path.stem().string()), word);
}

std::optional<Image> imageIfReadable(const Path& path, const ReadOptions& reading = {}) {
    try {
        return readImage(path, reading);
    } catch (const Error&) {
        return std::nullopt;
    }
}

/// Nothing unless it holds pairs of floats, with the pair last as grid_sample has it.
std::optional<Size> sizeAsGrid(const Path& path) {
    if (!isTensorFile(path) && !extensionIsAmong(path, {".flo"}))
        return std::nullopt;
    const std::optional<Image> image = imageIfReadable(path, {.channelsLast = true});
    const bool holdsPairs =
        image && image->storedType.isFloat() && image->pixels.shape().channels == 2;
    return holdsPairs ? std::optional(image->pixels.size()) : std::nullopt;
}

/// Of two files, the place of the one that was made from the other, if anything says so.
std::optional<int> outputOfTwo(const std::vector<Path>& files, const std::optional<Size>& grid) {
    const auto onlyOne = [&](const auto& holds) {
        const bool second = holds(files[1]);
        return holds(files[0]) == second ? std::nullopt : std::optional(second ? 1 : 0);
    };

    if (!isImageFile(files[0]) || !isImageFile(files[1]))
        return std::nullopt;
    if (const auto place = onlyOne(isNamedAsOutput))
        return place;
    if (const auto place = onlyOne(isTensorFile); place || !grid)
        return place;
    return onlyOne([&](const Path& file) {
        const std::optional<Image> image = imageIfReadable(file, {.layout = Layout::NCHW});
        return image && image->pixels.size() == *grid;
    });
}

bool isTensor(const InputFile& file) {
    return isTensorFile(file.path) && !(file.reading.raw && file.reading.raw->yuv);
}

bool isOutputOf(const Path& file, const OpenWork& work) {
    if (file == work.source.path || !isImageFile(file))
        return false;

    if (isNamedAsOutput(file) || (isTensorFile(file) && !isTensor(work.source)))
        return true;
    if (!isTensorFile(file) || work.outputShape == work.source.image->pixels.shape())
        return false;
    const std::optional<Image> image =
        imageIfReadable(file, {.layout = work.source.reading.layout});
    return image && image->pixels.shape() == work.outputShape;
}

} // namespace

bool isImageFile(const Path& path) {
    return isTensorFile(path) || isPictureOrFrame(path);
}

bool holdsCalibration(const Path& path) {
    try {
        return isCalibrationFile(path) && (readCalibration(path), true);
    } catch (const Error&) {
        return false; // the same extensions hold matrices, labels and preprocessors
    }
}

FileRoles rolesOf(const std::vector<Path>& paths, const std::optional<OpenWork>& beside) {
    FileRoles roles;
    std::vector<Path>& rest = roles.sources;
    for (const Path& path : paths) {
        if (isCodeFile(path))
            roles.code.push_back(path);
        else if (roles.detections.empty() && boxes::looksLikeDetections(path))
            roles.detections = path;
        else if (roles.calibration.empty() && holdsCalibration(path))
            roles.calibration = path;
        else if (roles.pipeline.empty() && looksLikePipeline(path))
            roles.pipeline = path;
        else
            rest.push_back(path);
    }
    // More than a source, a grid and an output are files to step through.
    if (rest.size() > 3 || (rest.size() < 2 && !beside))
        return roles;

    std::map<Path, Size> grids;
    for (const Path& path : rest) {
        if (const std::optional<Size> size = sizeAsGrid(path))
            grids.emplace(path, *size);
    }
    std::optional<Size> gridSize;
    if (grids.size() == 1 && !isNamedAsOutput(grids.begin()->first)) {
        std::tie(roles.grid, gridSize) = *grids.begin();
        std::erase(rest, roles.grid);
    }
    const std::optional<int> output = rest.size() == 2 ? outputOfTwo(rest, gridSize)
                                      : rest.size() == 1 && beside && isOutputOf(rest[0], *beside)
                                          ? std::optional(0)
                                          : std::nullopt;
    if (output) {
        roles.output = rest[*output];
        rest.erase(rest.begin() + *output);
    } else if (rest.size() == 1 && beside && beside->isUntouched && isPictureOrFrame(rest[0]) &&
               isTensor(beside->source)) {
        roles.output = beside->source.path;
    }
    return roles;
}

} // namespace warplens
