#pragma once

#include "app/boxes/unmap.h"

namespace warplens::ui {

class Model;

/// Where boxes lie in the pictures that are shown at this moment. Those follow the chosen stage, so
/// the source pane may show a later picture than the source, and the output panes an earlier one.
class BoxPlaces {
public:
    /// `whole` is the program that the boxes were found for. The model must have an output.
    BoxPlaces(const Model& model, const Program& whole);

    /// False after a stage that has no way forward, such as a grid.
    [[nodiscard]] bool reachSourcePane() const { return m_reachSourcePane; }
    /// Each gives nothing for a box of another item than the one that is shown.
    [[nodiscard]] std::optional<EdgeBox> onSource(const boxes::SourceBox& box) const;
    [[nodiscard]] std::optional<EdgeBox> onOutput(const boxes::Detection& detection) const;

private:
    Index m_item;
    Index m_shownItems;
    std::optional<SlicePlan> m_sheet;
    CoordinateMap m_toSourcePane;
    CoordinateMap m_fromEnd;
    bool m_reachSourcePane = true;
};

} // namespace warplens::ui
