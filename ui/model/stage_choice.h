#pragma once

#include "app/document/document.h"

namespace warplens::ui {

/// Which stage is being edited.
struct StageChoice {
    /// Of a side's own pipeline, or else of the document's.
    std::optional<int> side{};
    std::size_t place = 0;

    template <class AnyDocument>
    [[nodiscard]] auto& pipelineIn(AnyDocument& document) const {
        auto* own = side ? &document.sides[*side].pipeline : nullptr;
        return own && *own ? **own : document.pipeline;
    }
    /// Null if that pipeline is empty.
    template <class AnyDocument>
    [[nodiscard]] auto* stageIn(AnyDocument& document) const {
        auto& pipeline = pipelineIn(document);
        return place < pipeline.size() ? &pipeline[place] : nullptr;
    }
    /// What that pipeline runs on: the source, or the side's file.
    [[nodiscard]] const InputFile& fileIn(const Document& document) const;
    /// What the stage takes in. Refuses if a stage before it cannot work.
    [[nodiscard]] TensorFormat inputIn(const Document& document) const;
    /// The last stage that is on, in the same pipeline if that still exists.
    [[nodiscard]] StageChoice endIn(const Document& document) const;
    bool operator==(const StageChoice&) const = default;
};

/// The chosen stage's pipeline as far as that stage, on both sides' backends. That is no comparison
/// of the two sides, which may have other stages.
Document cutAfter(const Document& document, const StageChoice& choice);

/// The two sides, each as far as one of its own stages.
struct SidesCut {
    Document document;
    /// The name of the stage that each side stops after.
    std::array<std::string, 2> after;
    bool laterStagesDiffer = false;
};

/// Stops each side after the chosen stage, or after its own that corresponds: one that gives the
/// same shape, and is of the same kind or else in the same place. Nothing if a side has none, or is
/// a file.
std::optional<SidesCut> cutSides(const Document& document, const StageChoice& choice);

/// The stages whose result the source pane shows. Those are all before a stage that has handles,
/// and otherwise only a decoding of YUV.
Pipeline shownInputStages(const Document& document, const StageChoice& choice);

/// A warp, a grid or a slice: what the toolbar offers, and what has handles on the picture.
bool isOperation(const Stage& stage);

} // namespace warplens::ui
