// Maps a caller's points and boxes through a pipeline, for C and for Python.
#pragma once

#include "gpu/api/pipeline_runner.h"

namespace warplens::api {

struct PlaceMapping {
    enum class Direction { ToSource, ToOutput };

    Direction direction = Direction::ToSource;
    Size source;
    /// 2 for points, or 4 for boxes.
    int numbers = 4;
    /// The output's item: one for all places, or one for each. None will do if there is only one.
    std::span<const Index> items{};
    bool clips = false;
    std::optional<GivenMatrices> matrices{};
};

/// `places` is changed where it lies. After a refusal, some of it may have been.
void mapPlaces(const PipelineRunner& runner, const PlaceMapping& mapping, std::span<double> places);

} // namespace warplens::api
