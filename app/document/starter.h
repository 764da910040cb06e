// What a stage begins as in the window: settings that show at once what it does to this picture.
#pragma once

#include "app/document/document.h"

namespace warplens {

/// A stage of the same kind as `kind`, for this input.
Stage starterStage(const Stage& kind, const TensorFormat& input);

/// Settings that are still the starters for a source of the size `from` become those for `to`.
Document refitStarters(Document document, Size from, Size to);

} // namespace warplens
