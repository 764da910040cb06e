#include "gpu/pipeline/pipeline.h"

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

template <class... Kinds>
std::vector<Stage> oneOfEach(const std::variant<Kinds...>&) {
    return {Stage{Kinds{}}...};
}

bool isSameFill(const Fill& a, const Fill& b) {
    return std::ranges::equal(a, b, [](double one, double other) {
        return one == other || (std::isnan(one) && std::isnan(other));
    });
}

bool isSameFill(const std::optional<Fill>& a, const std::optional<Fill>& b) {
    return a && b ? isSameFill(*a, *b) : a == b;
}

/// A fill may be NaN, with which a stage would not even equal itself.
template <class Kind>
bool haveSameSettings(Kind a, Kind b) {
    if constexpr (requires { a.fill; }) {
        if (isSameFill(a.fill, b.fill))
            a.fill = b.fill = {};
    }
    return a == b;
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

bool Stage::operator==(const Stage& other) const {
    return isOn == other.isOn && kind.index() == other.kind.index() &&
           std::visit(
               [&]<class Kind>(const Kind& own) {
                   return haveSameSettings(own, std::get<Kind>(other.kind));
               },
               kind);
}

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
