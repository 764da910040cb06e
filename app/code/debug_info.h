// Reads a built library's DWARF. The compiler has already resolved every macro, typedef, template
// and layout there, so Warplens parses no C++.
#pragma once

#include "app/code/signature.h"

struct Dwarf;

namespace warplens::code {

/// A place in a function of the user's.
struct Frame {
    SourceLine where;
    /// Where that function begins.
    int firstLine = 0;
};

class DebugInfo {
public:
    /// Only what lies in `files` counts as the user's.
    DebugInfo(const Path& library, std::vector<Path> files);

    /// Those that need no object, in the order of their lines.
    [[nodiscard]] std::vector<Function> functions() const;
    /// From the innermost function that was inlined there, outward.
    [[nodiscard]] std::vector<Frame> framesAt(std::uint64_t address) const;

private:
    class FunctionFinder;

    /// Empty unless it is one of the user's.
    [[nodiscard]] Path usersFile(const char* name) const;

    Path m_folder;
    std::vector<Path> m_files;
    FileReader m_file;
    std::unique_ptr<Dwarf, int (*)(Dwarf*)> m_dwarf;
};

} // namespace warplens::code
