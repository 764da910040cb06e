#pragma once

#include "ui/canvas/pane.h"

namespace warplens::ui {

/// The heatmap, with its colour bar.
class DifferencePane : public Pane {
public:
    DifferencePane(const QString& name, Model& model, Viewport& viewport);
};

/// A part of a larger result, kept alive by it. Null if `owner` is.
template <class Owner>
SharedPicture pictureIn(const std::shared_ptr<const Owner>& owner, Picture Owner::*member) {
    return owner ? SharedPicture(owner, &(*owner.*member)) : nullptr;
}

} // namespace warplens::ui
