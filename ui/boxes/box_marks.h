// Draws a detector's boxes over the pictures.
#pragma once

#include <QColor>

namespace warplens::ui {

class BoxesModel;
class ImageView;

inline constexpr QColor kSingleBoxColour{70, 235, 255};
inline constexpr QColor kSeamBoxColour{255, 80, 220};
inline constexpr QColor kChosenBoxColour{255, 255, 255};

/// Each adds an overlay, and repaints the view when the boxes change. Call them after adding the
/// tiles' overlays, so that the boxes lie on top. A click on a box chooses it.
void attachSourceBoxes(BoxesModel& boxes, ImageView& view);
/// These are the boxes as the detector gave them, each on its item or tile.
void attachOutputBoxes(BoxesModel& boxes, ImageView& view);

} // namespace warplens::ui
