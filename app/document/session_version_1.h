#pragma once

#include "app/document/document.h"
#include "app/document/json_text.h"

namespace warplens {

/// Version 1 held one operation and the settings of the two others. This turns those into stages,
/// the others switched off. `document` already has what both versions store alike.
void readVersion1Settings(const Json& json, const Path& folder, const std::string& name,
                          Document& document);

} // namespace warplens
