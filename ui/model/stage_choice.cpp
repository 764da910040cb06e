#include "ui/model/stage_choice.h"

#include "app/document/stored_numbers.h"

namespace warplens::ui {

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
