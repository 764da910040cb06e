// What the window remembers between runs.
#pragma once

#include <QStringList>

class QMainWindow;
class QWidget;

namespace warplens::ui {
enum class Theme { System, Light, Dark };
} // namespace warplens::ui

namespace warplens::ui::preferences {

QStringList recentFiles();
void addRecentFile(const QString& file);

Theme theme();
void setTheme(Theme theme);

/// Returns whether there was a layout to restore.
bool restoreLayout(QWidget& window, QMainWindow& docks);
void saveLayout(const QWidget& window, const QMainWindow& docks);

} // namespace warplens::ui::preferences
