// Turns the command line's text into stages.
#pragma once

#include "app/cli/reading.h"

namespace warplens::cli {

/// The parsed name, or `fallback` if the option was not given.
template <class Enum>
Enum choice(const Text& text, const std::string& field, Enum fallback) {
    return text ? parseName<Enum>(*text, field) : fallback;
}

stage::Warp matrixWarp(const Arguments& arguments);
/// One warp, or what `--like` stands for.
Pipeline warpStages(const Arguments& arguments);
/// What `--meant` names, with its grids loaded.
Pipeline meantStages(const Arguments& arguments);
stage::Sample sampleStage(const Arguments& arguments);
stage::Slice sliceStage(const Arguments& arguments);

} // namespace warplens::cli
