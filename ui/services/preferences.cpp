#include "ui/services/preferences.h"

#include <QMainWindow>
#include <QSettings>

namespace warplens::ui::preferences {
namespace {

constexpr int kVersion = 1;
constexpr int kRecentFiles = 10;

const QStringList& themeNames() {
    static const QStringList names{"system", "light", "dark"};
    return names;
}

void store(const char* key, const QVariant& value) {
    QSettings settings;
    settings.setValue("version", kVersion);
    settings.setValue(key, value);
}

} // namespace

QStringList recentFiles() {
    return QSettings().value("recent").toStringList();
}

void addRecentFile(const QString& file) {
    QStringList files = recentFiles();
    files.removeAll(file);
    files.prepend(file);
    store("recent", files.mid(0, kRecentFiles));
}

Theme theme() {
    return static_cast<Theme>(
        std::max<qsizetype>(0, themeNames().indexOf(QSettings().value("theme").toString())));
}

void setTheme(Theme theme) {
    store("theme", themeNames()[static_cast<int>(theme)]);
}

bool restoreLayout(QWidget& window, QMainWindow& docks) {
    const QSettings settings;
    return window.restoreGeometry(settings.value("geometry").toByteArray()) &&
           docks.restoreState(settings.value("docks").toByteArray(), kVersion);
}

void saveLayout(const QWidget& window, const QMainWindow& docks) {
    store("geometry", window.saveGeometry());
    store("docks", docks.saveState(kVersion));
}

} // namespace warplens::ui::preferences
