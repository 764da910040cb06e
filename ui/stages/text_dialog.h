#pragma once

#include "gpu/pipeline/pipeline.h"

class QWidget;

namespace warplens::ui {

/// Lets the user edit a pipeline as text, and says what is wrong with it as they type. Nothing if
/// they cancel.
std::optional<Pipeline> askPipelineText(QWidget* parent, const Pipeline& initial,
                                        const SourceFacts& source);

} // namespace warplens::ui
