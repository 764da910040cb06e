#pragma once

#include <QList>

class QMenu;
class QWidget;

namespace warplens::ui {

/// A menu outside the menu bar is in the palette if it has this property, whose text its entries
/// follow.
constexpr const char* kPalettePrefix = "palettePrefix";

/// Lets the user find an entry of these menus by typing, and triggers it.
void showCommandPalette(QWidget* window, const QList<QMenu*>& menus);

} // namespace warplens::ui
