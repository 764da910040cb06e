#include "app/document/input_file.h"

#include "app/io/read.h"
#include "app/io/samples.h"

namespace warplens {

InputFile InputFile::load(const Path& path, std::optional<Layout> layout) {
    if (const auto sample = sampleNamedBy(path))
        return {path, std::nullopt, std::make_shared<const Image>(makeSample(*sample))};
    auto image = std::make_shared<const Image>(readImage(path, layout));
    return {std::filesystem::absolute(path), layout, std::move(image)};
}

InputFile InputFile::loadGrid(const Path& path) {
    auto grid = std::make_shared<const Image>(readGrid(path));
    return {std::filesystem::absolute(path), std::nullopt, std::move(grid)};
}

std::string InputFile::stem() const {
    const auto sample = sampleNamedBy(path);
    return sample ? nameOf(*sample) : path.stem().string();
}

} // namespace warplens
