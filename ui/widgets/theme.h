#pragma once

#include "ui/services/preferences.h"

#include <QColor>

#include <array>

class QPalette;
class QWidget;

namespace warplens::ui {

void applyTheme(Theme theme);
/// Also for what lies on the pictures' grey, in either theme.
QPalette darkPalette();

inline QColor withAlpha(QColor colour, int alpha) {
    colour.setAlpha(alpha);
    return colour;
}

enum class Tone { Plain, Quiet, Good, Warning, Bad };

/// Readable on the present theme's window colour.
QColor colourOf(Tone tone);
/// Colours a widget's text, now and after each change of theme.
void setTone(QWidget* widget, Tone tone);

/// Pictures lie on the same neutral grey in every theme, so overlays need one set of colours.
inline constexpr QColor kCanvasColour{48, 51, 58};
inline constexpr QColor kOutlineColour{255, 214, 64};
inline constexpr QColor kProbeColour{80, 255, 140};
inline constexpr std::array kSideColours{QColor{38, 139, 230}, QColor{235, 125, 30}};

} // namespace warplens::ui
