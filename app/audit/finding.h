#pragma once

#include "app/code/diagnostics.h"
#include "gpu/core/geometry.h"

namespace warplens::audit {

struct Finding {
    std::string cause;
    std::string text;
    /// The fix, as code.
    std::string code{};
    code::SourceLine where{};
    /// The smallest source that shows it, and the output's size there.
    Size sourceSize{};
    Size outputSize{};
    /// It was told without a search, and gives way to any cause that a search names.
    bool isTentative = false;
    /// For a headline, as explain::Finding has it.
    std::string brief{};
};

} // namespace warplens::audit
