#pragma once

#include "gpu/backend/backend.h"

namespace warplens {

/// Uses the current device. A source stays on it for as long as the host tensor lives.
std::unique_ptr<Backend> makeCudaBackend();

} // namespace warplens
