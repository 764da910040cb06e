#pragma once

#include "app/io/read_options.h"

namespace warplens {

/// A file that a document names, and its pixels once they are loaded.
struct InputFile {
    Path path;
    ReadOptions reading{};
    SharedImage image{};

    /// Loads an image, an array or a built-in sample.
    static InputFile load(const Path& path, const ReadOptions& reading = {});
    static InputFile loadGrid(const Path& path, const ReadOptions& reading = {});

    /// For titles and tile names: without the folder, the extension or "sample:".
    [[nodiscard]] std::string stem() const;
    bool operator==(const InputFile&) const = default;
};

} // namespace warplens
