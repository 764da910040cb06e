#pragma once

#include "app/document/document.h"

namespace warplens {

/// Pipeline text, the first side of a session, or a Hugging Face preprocessor_config.json. The
/// content decides which. Grids are not loaded.
Pipeline readPipeline(const Path& path);

/// Whether a file that is opened or dropped is one of those, by its name or, for a .txt, by its
/// content. A session is not.
bool looksLikePipeline(const Path& path);

/// What a user gives where a pipeline is asked for: a file's name, or the text itself.
Pipeline pipelineFrom(const std::string& given);

} // namespace warplens
