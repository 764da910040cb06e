// Pipeline text, which docs/pipelines.md describes.
#pragma once

#include "gpu/pipeline/pipeline.h"

namespace warplens {

constexpr std::size_t kMostPipelineBytes = 1'000'000;

/// Refuses a mistake with its stage, its word and the nearest valid one. A grid is only named.
Pipeline parsePipeline(std::string_view text);

/// These leave out settings at their defaults. `parsePipeline` gives back the very same.
std::string formatStage(const Stage& stage);
std::string formatPipeline(const Pipeline& pipeline, std::string_view between = " | ");

} // namespace warplens
