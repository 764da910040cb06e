#pragma once

#include "app/document/document.h"

namespace warplens {

/// A new document starts with settings that show off each operation, padding included. This makes
/// those that nobody has touched anew for another source; the user's own stay as they are. `from`
/// is empty for a document that has had no source.
Document refitStarters(Document document, std::optional<Size> from, Size to);

/// What pads the tiles of the document's source unless the user says otherwise.
Fill starterTileFill(const Document& document);
/// Replaces the fill of the tiles by `to` if it is still the starter `from`.
Document refitTileFill(Document document, const Fill& from, const Fill& to);

} // namespace warplens
