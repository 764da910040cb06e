// How the document is being looked at, as a packed session keeps it.
#pragma once

#include "app/document/json_text.h"

namespace warplens::ui {

class Model;

Json storedView(Model& model);

/// Refuses a key of the wrong type, and brings values that do not fit the document within it.
void restoreView(Model& model, const Json& stored);

} // namespace warplens::ui
