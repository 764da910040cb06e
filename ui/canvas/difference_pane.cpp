#include "ui/canvas/difference_pane.h"

#include "ui/canvas/colour_bar.h"
#include "ui/canvas/output_marks.h"
#include "ui/model/model.h"

namespace warplens::ui {

DifferencePane::DifferencePane(const QString& name, Model& model, Viewport& viewport)
    : Pane(name, viewport) {
    auto* bar = new ColourBar;
    addToHeading(bar, 1000);
    setTitle("A − B");
    view().addOverlay(std::make_unique<WorstPixelMarker>(model));
    probeWith(model);

    const auto refresh = [this, &model, bar] {
        const auto& diff = model.results().diff;
        view().setPicture(pictureIn(diff, &DiffPreview::heatmap));
        view().setStale(model.stale());
        view().setNote(model.unfitSide() ? "The shapes differ, so there is no difference to show."
                                         : "");
        bar->setVisible(diff != nullptr);
        if (diff)
            bar->setScale(diff->mode, diff->scale, diff->verdict.passed(),
                          diff->verdict.statistics.count(DiffClass::NonFiniteMismatch) > 0);
    };
    connect(&model, &Model::resultsChanged, this, refresh);
    connect(&model.workspace(), &Workspace::problemChanged, this, refresh);
}

} // namespace warplens::ui
