// The one model of what is done to an image. docs/pipelines.md defines each stage.
#pragma once

#include "gpu/pipeline/stages/cast.h"
#include "gpu/pipeline/stages/center_crop.h"
#include "gpu/pipeline/stages/channels.h"
#include "gpu/pipeline/stages/crop.h"
#include "gpu/pipeline/stages/flip.h"
#include "gpu/pipeline/stages/letterbox.h"
#include "gpu/pipeline/stages/normalize.h"
#include "gpu/pipeline/stages/pad.h"
#include "gpu/pipeline/stages/place.h"
#include "gpu/pipeline/stages/resize.h"
#include "gpu/pipeline/stages/sample.h"
#include "gpu/pipeline/stages/slice.h"
#include "gpu/pipeline/stages/turn.h"
#include "gpu/pipeline/stages/warp.h"
#include "gpu/pipeline/stages/yuv.h"

namespace warplens {

/// In the order in which menus list them.
using StageKind =
    std::variant<stage::Yuv, stage::Crop, stage::CenterCrop, stage::Flip, stage::Turn,
                 stage::Resize, stage::Letterbox, stage::Pad, stage::Place, stage::Warp,
                 stage::Sample, stage::Slice, stage::Channels, stage::Normalize, stage::Cast>;

struct Stage {
    StageKind kind;
    /// A stage that is off keeps its settings, and does nothing.
    bool isOn = true;

    [[nodiscard]] std::string_view name() const;
    [[nodiscard]] std::string_view summary() const;
    Settings settings();

    /// Null if it is of another kind.
    template <class Kind>
    [[nodiscard]] Kind* as() {
        return std::get_if<Kind>(&kind);
    }
    template <class Kind>
    [[nodiscard]] const Kind* as() const {
        return std::get_if<Kind>(&kind);
    }
    bool operator==(const Stage&) const;
};

using Pipeline = std::vector<Stage>;

constexpr std::size_t kMostStages = 64;

/// One of each kind, with its defaults.
const std::vector<Stage>& everyStage();

/// The first of that kind that is on, or null.
template <class Kind, class Stages>
auto* firstOn(Stages& pipeline) {
    const auto found = std::find_if(pipeline.begin(), pipeline.end(),
                                    [](const Stage& one) { return one.isOn && one.as<Kind>(); });
    return found == pipeline.end() ? nullptr : found->template as<Kind>();
}

/// The same error, with the stage's place and name before its message.
Error inStage(const Error& error, std::size_t place, std::string_view name);

/// Refuses a pipeline that cannot work on this source, naming the stage and its setting. It touches
/// no pixels.
Program lower(const Pipeline& pipeline, const SourceFacts& source);

} // namespace warplens
