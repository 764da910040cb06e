#pragma once

#include "ui/services/questions.h"

class QWidget;

namespace warplens::ui {

/// Asks how and where to export a data set. Nothing if the user cancels.
std::optional<SetExport> askSetExport(QWidget* parent, const QString& subject, SetExport initial);

} // namespace warplens::ui
