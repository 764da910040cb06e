#pragma once

#include "app/document/document.h"

namespace warplens {

/// The warplens-cli command that exports the document's first side, quoted for a POSIX shell.
std::string commandLine(const Document& document);

} // namespace warplens
