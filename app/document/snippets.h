// Text that reproduces a document elsewhere.
#pragma once

#include "app/document/document.h"

namespace warplens {

enum class CodeFlavour { OpenCvPython, PyTorch, OpenCvCpp };

template <>
struct Names<CodeFlavour> {
    static constexpr auto all =
        std::to_array<Named<CodeFlavour>>({{CodeFlavour::OpenCvPython, "opencv"},
                                           {CodeFlavour::PyTorch, "pytorch"},
                                           {CodeFlavour::OpenCvCpp, "opencv-cpp"}});
};

/// Code that turns `image` into `output` as the document's warp does.
std::string warpCode(const Document& document, CodeFlavour flavour);

/// The warplens-cli command that exports the document's first side, quoted for a POSIX shell.
std::string commandLine(const Document& shown);

/// A file name, or a folder name for tiles, in a format that holds the result exactly.
std::string suggestedOutputName(const Document& document);

} // namespace warplens
