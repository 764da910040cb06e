// The questions that the window asks. Each gives nothing if the user cancels.
#pragma once

#include "app/io/image.h"
#include "ui/services/file_places.h"

#include <QList>
#include <QString>

class QAction;
class QWidget;

namespace warplens::ui {

/// Returns the number of the chosen button. The text is never read as markup.
std::optional<int> askChoice(QWidget* parent, const QString& title, const QString& text,
                             const QStringList& buttons);

std::optional<Path> askFileToOpen(QWidget* parent, const QString& title, const QString& filter,
                                  const Path& near);
std::vector<Path> askFilesToOpen(QWidget* parent, const QString& title, const QString& filter,
                                 const Path& near);
std::optional<Path> askFolder(QWidget* parent, const QString& title, const Path& near);
/// The dialog itself asks before choosing a file that exists.
std::optional<Path> askFileToSave(QWidget* parent, const QString& title, const QStringList& filters,
                                  const Path& suggestion);

std::optional<Layout> askLayout(QWidget* parent, const QString& problem);
std::optional<Pixel> askPixel(QWidget* parent, Size size, Pixel initial);

void showKeys(QWidget* parent, const QList<QAction*>& actions);
void showAbout(QWidget* parent);

} // namespace warplens::ui
