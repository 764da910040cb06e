#pragma once

#include "app/dataset/export_set.h"

class QWidget;

namespace warplens::ui {

struct SetExport {
    dataset::ExportSettings settings;
    Path folder;
};

/// Asks how and where to export a data set. Nothing if the user cancels.
std::optional<SetExport> askSetExport(QWidget* parent, const QString& subject, SetExport initial);

} // namespace warplens::ui
