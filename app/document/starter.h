#pragma once

#include "app/document/document.h"

namespace warplens {

/// A new document starts with settings that show off each operation, padding included. This makes
/// those that nobody has touched anew for another source; the user's own stay as they are. `from`
/// is empty for a document that has had no source.
Document refitStarters(Document document, std::optional<Size> from, Size to);

/// The same for the fill of padded tiles, which follows what the source's values mean.
Document refitTileFill(Document document, const Image* from, const Image& to);

} // namespace warplens
