#pragma once

#include "gpu/backend/backend.h"

namespace warplens {

/// Uses the current device. A source stays on it for as long as the host tensor lives. The output
/// and the grid go in bands, so neither they nor the source need fit in the device's memory.
std::unique_ptr<Backend> makeCudaBackend();

/// The same within about `mostDeviceBytes`, for a device that is shared with other work.
std::unique_ptr<Backend> makeCudaBackend(Index mostDeviceBytes);

} // namespace warplens
