// Builds the user's sources, unchanged, into a library for warplens-runner.
#pragma once

#include "app/code/child.h"
#include "app/code/diagnostics.h"
#include "app/code/rewrite.h"
#include "app/code/scratch_folder.h"
#include "app/document/code_settings.h"

namespace warplens::code {

enum class Target {
    Emulated, ///< by g++ against the stand-in headers, with every access traced
    Untraced, ///< the same with none traced, which is several times as fast
    Gpu       ///< by nvcc
};

struct Build {
    /// Keeps the library's file.
    std::shared_ptr<const ScratchFolder> folder;
    Target target = Target::Emulated;
    Path library{};
    bool usesCuda = false;
    /// Only the emulated build finds these.
    CudaNames names{};
    /// The user's sources and headers.
    std::vector<Path> files{};
    /// What was added or left out to make it build.
    std::vector<std::string> notes{};
    /// Variables and C functions that no file defines. Their address is null.
    std::vector<std::string> undefinedVariables{};
};

/// Remembers where it found headers, so that building again after an edit is quick.
class Builder {
public:
    explicit Builder(CodeSettings settings);

    /// `kept` names functions that must be built although nothing calls them, such as a template's
    /// instance. Throws a BuildError.
    Build build(Target target, const std::vector<std::string>& kept, const Progress& progress);

private:
    class Run;

    CodeSettings m_settings;
    std::shared_ptr<const ScratchFolder> m_folder = std::make_shared<ScratchFolder>();
    /// Links to the include folders, under names that are safe in the shell which nvcc uses within.
    std::vector<std::string> m_givenFolders;
    std::vector<std::string> m_foundFolders;
    std::vector<std::string> m_emptyHeaders;
    int m_builds = 0;
};

} // namespace warplens::code
