// Small pictures of files and of stages. Call these off the UI thread.
#pragma once

#include "app/document/job.h"
#include "app/render/picture.h"

#include <QImage>

namespace warplens::ui {

/// Null if the file is too large to read for so little, or needs a question answered.
QImage thumbnailOf(const Path& file, int side);

/// What the job gives for its first item. Null if that would need a large picture computed whole.
QImage thumbnailOf(const Job& job, Backend& backend, int side);

} // namespace warplens::ui
