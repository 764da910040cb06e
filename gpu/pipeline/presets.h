#pragma once

#include "gpu/pipeline/words.h"

#include <span>

namespace warplens {

/// A word that stands for several stages.
struct Preset {
    std::string_view name;
    std::string_view summary;
    std::string_view usualSize;
    std::string (*expand)(const std::string& size);
};

std::span<const Preset> presets();

/// The stages that a preset's words stand for, or else the words themselves. A preset's named
/// settings go to its first stage.
std::vector<Sentence> expandPreset(const Sentence& words);

} // namespace warplens
