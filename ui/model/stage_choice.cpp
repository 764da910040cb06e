#include "ui/model/stage_choice.h"

#include "app/document/stored_numbers.h"

namespace warplens::ui {
namespace {

std::optional<std::size_t> correspondingPlace(const Pipeline& chosen, std::size_t place,
                                              const Pipeline& other, const SourceFacts& source) {
    const Shape shape = lower(chosen, source).formats[place + 1].shape;
    const std::vector<TensorFormat> formats = lower(other, source).formats;
    const auto isAlike = [&](const Stage& stage) {
        return stage.isOn && stage.kind.index() == chosen[place].kind.index();
    };
    const auto alikeBefore = [&](const Pipeline& stages, std::size_t end) {
        return std::count_if(stages.begin(), stages.begin() + static_cast<std::ptrdiff_t>(end),
                             isAlike);
    };
    // Of several of a kind, the second goes with the second.
    const auto distance = [&](std::size_t at) {
        return std::pair(!isAlike(other[at]),
                         std::abs(alikeBefore(other, at) - alikeBefore(chosen, place)));
    };
    std::optional<std::size_t> best;
    for (std::size_t at = 0; at < other.size(); ++at) {
        if (formats[at + 1].shape == shape && (at == place || isAlike(other[at])) &&
            (!best || distance(at) < distance(*best)))
            best = at;
    }
    return best;
}

} // namespace

const InputFile& StageChoice::fileIn(const Document& document) const {
    return side && document.sides[*side].isFile() ? document.sides[*side].file : document.source;
}

TensorFormat StageChoice::inputIn(const Document& document) const {
    Pipeline before = pipelineIn(document);
    before.resize(std::min(place, before.size()));
    if (!fileIn(document).image)
        refuse("source", "no image is open");
    return lower(before, factsOf(*fileIn(document).image)).output();
}

StageChoice StageChoice::endIn(const Document& document) const {
    StageChoice end{side && document.sides[*side].pipeline ? side : std::nullopt};
    const Pipeline& pipeline = end.pipelineIn(document);
    for (std::size_t i = 0; i < pipeline.size(); ++i)
        end.place = pipeline[i].isOn ? i : end.place;
    return end;
}

Document cutAfter(const Document& document, const StageChoice& choice) {
    Document cut{document.source, choice.pipelineIn(document)};
    cut.pipeline.resize(std::min(choice.place + 1, cut.pipeline.size()));
    cut.dataset = document.dataset;
    for (const int side : {0, 1}) {
        const Side& own = document.sides[side];
        if (!own.isFile())
            cut.sides[side] = {own.backend,
                               choice.side || own.pipeline ? Overrides{} : own.overrides};
    }
    return cut;
}

std::optional<SidesCut> cutSides(const Document& document, const StageChoice& choice) {
    if (document.sides[0].isFile() || document.sides[1].isFile())
        return std::nullopt;
    const Pipeline& chosen = choice.pipelineIn(document);
    // A stage that is off gives what the one before it gave, and has no counterpart.
    std::size_t last = choice.place;
    while (last > 0 && !chosen[last].isOn)
        --last;
    SidesCut cut{document, {}};
    std::array<Pipeline, 2> later;
    std::array<Shape, 2> shapes;
    for (const int side : {0, 1}) {
        const StageChoice own{side};
        const Pipeline computed = document.computedBy(side);
        const SourceFacts source = factsOf(*document.source.image);
        const std::optional<std::size_t> place =
            &own.pipelineIn(document) == &chosen ? last
            : chosen[last].isOn ? correspondingPlace(chosen, last, computed, source)
                                : std::nullopt;
        if (!place)
            return std::nullopt;
        own.pipelineIn(cut.document).resize(*place + 1);
        cut.after[side] = own.pipelineIn(document)[*place].name();
        shapes[side] = lower(computed, source).formats[*place + 1].shape;
        std::copy_if(computed.begin() + static_cast<std::ptrdiff_t>(*place) + 1, computed.end(),
                     std::back_inserter(later[side]), std::mem_fn(&Stage::isOn));
    }
    cut.laterStagesDiffer = later[0] != later[1];
    return shapes[0] == shapes[1] ? std::optional(cut) : std::nullopt;
}

Pipeline shownInputStages(const Document& document, const StageChoice& choice) {
    const bool isOnSource = &choice.fileIn(document) == &document.source;
    Pipeline stages = isOnSource ? choice.pipelineIn(document) : document.pipeline;
    const Stage* chosen = choice.stageIn(document);
    const auto first =
        std::find_if(stages.begin(), stages.end(), [](const Stage& stage) { return stage.isOn; });
    if (isOnSource && chosen && chosen->isOn && isOperation(*chosen))
        stages.resize(choice.place);
    else
        stages.erase(first != stages.end() && first->as<stage::Yuv>() ? first + 1 : stages.begin(),
                     stages.end());
    return stages;
}

bool isOperation(const Stage& stage) {
    return stage.as<stage::Warp>() || stage.as<stage::Sample>() || stage.as<stage::Slice>();
}

} // namespace warplens::ui
