// Built-in comparisons that each show a fault which real deployments have.
#pragma once

#include "app/document/document.h"

namespace warplens {

enum class Example { AlignCorners, Padding, HalfPixel, YuvMatrix, TileSeams };

struct ExampleText {
    Example example;
    std::string_view name;
    std::string_view title;
    std::string_view summary;
};

std::span<const ExampleText> examples();

/// Its files are not loaded. Those that it needs are written under `folder`, where none that the
/// user has edited is replaced.
Document makeExample(Example example, const Path& folder);

} // namespace warplens
