#pragma once

#include "app/io/read_options.h"

class QWidget;

namespace warplens::ui {

/// Asks how to read a file, with a preview of each choice: an archive's array, a page, the layout,
/// or all that a raw dump does not say. Nothing if the user cancels.
std::optional<ReadOptions> askReading(QWidget* parent, const Path& file,
                                      const ReadOptions& initial);

} // namespace warplens::ui
