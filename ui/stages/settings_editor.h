#pragma once

#include "ui/stages/form.h"

namespace warplens::ui {

/// The editor of any stage that has none of its own: one row for each setting that applies.
class SettingsEditor : public Form {
public:
    SettingsEditor(Workspace& workspace, Stage kind);
};

} // namespace warplens::ui
