// What a built library takes from elsewhere.
#pragma once

#include "app/io/files.h"

namespace warplens::code {

/// The mangled names that neither the C and C++ runtimes nor warplens-runner define.
std::vector<std::string> foreignSymbolsOf(const Path& library);

/// The libraries that define such names, as the linker's options.
std::vector<std::string> librariesFor(std::span<const std::string> symbols, bool isForGpu);

std::string demangled(const std::string& symbol);
/// "grid_dims" for the symbol of CUDATools::grid_dims(int).
std::string lastNameOf(const std::string& symbol);

} // namespace warplens::code
