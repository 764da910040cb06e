// Finds the programs that build and run the user's code.
#pragma once

#include "app/io/files.h"

#include <optional>

namespace warplens::code {

/// These refuse with what to install.
Path hostCompiler();
Path pythonInterpreter();
Path runnerProgram();

std::optional<Path> findNvcc();
constexpr std::string_view kNoNvcc = "There is a GPU but no nvcc, so CUDA code can only be "
                                     "emulated. To run it, install the CUDA Toolkit.";

/// A header or a script that is built into Warplens, by its path under app/runner.
struct EmbeddedFile {
    std::string_view name;
    std::string_view text;
};
std::span<const EmbeddedFile> embeddedFiles();

} // namespace warplens::code
