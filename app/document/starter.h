#pragma once

#include "app/document/document.h"

namespace warplens {

/// Settings that show off each operation, padding included, on a source of this size.
Document starterDocument(Size source);

/// The document on another source. With `refitStarters`, settings that nobody has touched are made
/// anew for its size; the user's own always stay as they are.
Document withSource(Document document, const InputFile& source, bool refitStarters);

} // namespace warplens
