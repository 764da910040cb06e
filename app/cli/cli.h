#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace warplens {

class Backends;

enum ExitStatus { kDone = 0, kComparisonFailed = 1, kBadInput = 2, kDeviceOrWriteFailure = 3 };

/// Results go to `out`; messages go to `err`. `arguments` leaves out the program's name.
ExitStatus runCli(const std::vector<std::string>& arguments, Backends& backends, std::ostream& out,
                  std::ostream& err);

/// Safe in a signal handler. The work stops at its next step, and removes what it had begun.
void interruptCli(int signal);
/// The signal that interrupted it, or 0.
int cliInterruption();

} // namespace warplens
