#pragma once

#include "gpu/core/number_text.h"
#include "gpu/pipeline/setting.h"

namespace warplens {

/// Where a grid comes from. Files and formulas are known only to the application, which replaces a
/// grid that was read from text by one of its own.
class GridSource {
public:
    explicit GridSource(std::string word) : m_word(std::move(word)) {}
    GridSource(const GridSource&) = delete;
    GridSource& operator=(const GridSource&) = delete;
    virtual ~GridSource() = default;

    /// What pipeline text calls it.
    [[nodiscard]] const std::string& word() const { return m_word; }
    /// What else tells two grids apart, such as the loaded contents of a file.
    [[nodiscard]] virtual const void* contents() const { return nullptr; }
    [[nodiscard]] virtual std::shared_ptr<const GridPoints>
    pointsFor(const Shape& /*input*/, std::optional<GridUnits> /*units*/,
              bool /*alignCorners*/) const {
        refuse("grid", '"', printable(m_word), "\" has not been loaded");
    }

private:
    std::string m_word;
};

} // namespace warplens

namespace warplens::stage {

struct Sample {
    static constexpr std::string_view kName = "sample";
    static constexpr std::string_view kSummary = "Sample at a grid's points, as grid_sample does";

    /// Never null.
    std::shared_ptr<const GridSource> grid = std::make_shared<GridSource>("identity");
    /// By default what the file says, or else normalised.
    std::optional<GridUnits> units{};
    GridOptions options{};
    Rounding rounding = Rounding::Round;

    bool operator==(const Sample& other) const {
        return grid->word() == other.grid->word() && grid->contents() == other.grid->contents() &&
               units == other.units && options == other.options && rounding == other.rounding;
    }

    Settings settings() {
        const auto readGrid = [this](std::string_view word) {
            grid = std::make_shared<GridSource>(std::string(word));
        };
        return {Setting{"grid", "A file, a preset's name or a recipe",
                        [this] { return grid->word(); }, readGrid}
                    .bare(),
                setting("units", units, "What a file's numbers are"),
                setting("mode", options.mode, "grid_sample's mode"),
                setting("padding", options.padding, "grid_sample's padding_mode"),
                setting("align-corners", options.alignCorners,
                        "-1 and 1 are the centres of the corner pixels, and not their outer edges"),
                roundingSetting(rounding)};
    }

    void lower(Lowering& lowering) const {
        const auto points = grid->pointsFor(lowering.input().shape, units, options.alignCorners);
        lowering.blend(rounding, [&] { lowering.add(GridStep{points, options}, points->size()); });
    }
};

} // namespace warplens::stage
