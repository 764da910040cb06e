#include "app/document/input_file.h"

#include "app/io/read.h"
#include "app/io/samples.h"

namespace warplens {

InputFile InputFile::load(const Path& path, const ReadOptions& reading) {
    if (const auto sample = sampleNamedBy(path))
        return {path, {}, std::make_shared<const Image>(makeSample(*sample))};
    if (isStandIn(path))
        return {path, {}, std::make_shared<const Image>(makeStandIn(path))};
    auto image = std::make_shared<const Image>(readImage(path, reading));
    return {std::filesystem::absolute(path), reading, std::move(image)};
}

InputFile InputFile::loadGrid(const Path& path, const ReadOptions& reading) {
    auto grid = std::make_shared<const Image>(readGrid(path, reading));
    return {std::filesystem::absolute(path), reading, std::move(grid)};
}

std::string InputFile::stem() const {
    const auto sample = sampleNamedBy(path);
    return sample ? nameOf(*sample) : path.stem().string();
}

} // namespace warplens
