#pragma once

#include "app/io/georeference.h"

#include <string_view>

namespace warplens {

/// From the RectifiedGrid of a GMLJP2 box, as Sentinel-2 has it. Null if there is none with an EPSG
/// code.
SharedGeoreference georeferenceInGml(std::string_view xml);

} // namespace warplens
