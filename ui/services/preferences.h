// What the window remembers between runs.
#pragma once

#include <QStringList>

class QMainWindow;

namespace warplens::ui {
enum class Theme { System, Light, Dark };
} // namespace warplens::ui

namespace warplens::ui::preferences {

QStringList recentFiles();
void addRecentFile(const QString& file);

Theme theme();
void setTheme(Theme theme);

/// Returns whether there was a layout to restore.
bool restoreLayout(QMainWindow& window);
void saveLayout(const QMainWindow& window);

} // namespace warplens::ui::preferences
