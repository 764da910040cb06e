#include "gpu/pipeline/pipeline.h"

namespace warplens {
namespace {

template <class... Kinds>
std::vector<Stage> oneOfEach(const std::variant<Kinds...>&) {
    return {Stage{Kinds{}}...};
}

} // namespace

std::string_view Stage::name() const {
    return std::visit([](const auto& chosen) { return chosen.kName; }, kind);
}

std::string_view Stage::summary() const {
    return std::visit([](const auto& chosen) { return chosen.kSummary; }, kind);
}

Settings Stage::settings() {
    return std::visit([](auto& chosen) { return chosen.settings(); }, kind);
}

bool Stage::operator==(const Stage&) const = default;

const std::vector<Stage>& everyStage() {
    static const std::vector<Stage> stages = oneOfEach(StageKind{});
    return stages;
}

Error inStage(const Error& error, std::size_t place, std::string_view name) {
    return {error.kind(), concat("stage ", place + 1, " (", name, "): ", error.what()),
            error.field(), place};
}

Program lower(const Pipeline& pipeline, const SourceFacts& source) {
    if (pipeline.size() > kMostStages)
        refuse("pipeline", "it has more than ", kMostStages, " stages");
    Lowering lowering(source);
    for (std::size_t place = 0; place < pipeline.size(); ++place) {
        try {
            if (pipeline[place].isOn)
                std::visit([&](const auto& chosen) { chosen.lower(lowering); },
                           pipeline[place].kind);
        } catch (const Error& error) {
            throw inStage(error, place, pipeline[place].name());
        }
        lowering.endStage();
    }
    return lowering.take();
}

} // namespace warplens
