#pragma once

class QWidget;

namespace warplens::ui {

/// Opens the manual, which is built into the program, in a window of its own.
void showManual(QWidget* parent);

} // namespace warplens::ui
