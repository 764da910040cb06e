// What the runner tells Warplens when it cannot go on.
#pragma once

#include <string>

namespace warplens::runner {

/// From now on a crash reports where it happened. So does SIGUSR1, which ends code that hangs.
void reportSignals();

[[noreturn]] void reportFailure(const std::string& why);

} // namespace warplens::runner
