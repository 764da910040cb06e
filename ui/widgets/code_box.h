#pragma once

#include <QWidget>

namespace warplens::ui {

/// A few lines of code, and a button that copies them. A whole program is folded into its tooltip.
QWidget* codeBox(const QString& code, const QString& name);

} // namespace warplens::ui
