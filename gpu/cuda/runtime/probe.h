#pragma once

namespace warplens::cuda {

/// Launches a kernel that does nothing in the current context. Throws a Device error if it cannot.
void launchProbe();

} // namespace warplens::cuda
