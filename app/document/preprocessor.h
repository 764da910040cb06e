#pragma once

#include "app/document/json_text.h"

namespace warplens {

/// The pipeline text of a Hugging Face preprocessor_config.json, as transformers' default
/// processors run it. `modelConfig` gives the config.json beside it, or null. A processor that is
/// not known is refused by name.
std::string preprocessorText(const Json& file, const std::function<Json()>& modelConfig);

} // namespace warplens
