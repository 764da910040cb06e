// The user's library, once it is loaded.
#pragma once

#include "app/runner/protocol.h"

#include <span>

namespace warplens::runner {

/// Throws if it cannot be loaded.
void loadLibrary(const char* path);

/// Null if it has no such symbol.
void* findSymbol(const char* name);
void* functionAt(CodeAddress address);
/// 0 for an address in other code.
CodeAddress codeAddressOf(const void* address);

/// Its thread-local variables, which is what its __shared__ ones were turned into.
std::span<std::byte> staticSharedMemory();

} // namespace warplens::runner
