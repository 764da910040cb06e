#pragma once

#include "app/io/files.h"

namespace warplens::code {

/// A private temporary folder, which goes with all that is in it.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    [[nodiscard]] const Path& path() const { return m_path; }
    /// Makes its folders too, and gives the whole path.
    Path write(const Path& name, std::string_view text) const;

private:
    Path m_path;
};

} // namespace warplens::code
