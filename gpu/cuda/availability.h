#pragma once

#include <string>

namespace warplens::cuda {

/// The current device's name. Throws a Device error that says why, if there is none to use.
std::string usableDeviceName();

} // namespace warplens::cuda
