#include "app/code/scratch_folder.h"

#include <cstdlib>

namespace warplens::code {

ScratchFolder::ScratchFolder() {
    std::string pattern =
        std::filesystem::canonical(std::filesystem::temp_directory_path()) / "warplens-XXXXXX";
    if (!mkdtemp(pattern.data()))
        failWrite(pattern);
    m_path = pattern;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
}

Path ScratchFolder::write(const Path& name, std::string_view text) const {
    Path path = m_path / name;
    std::filesystem::create_directories(path.parent_path());
    AtomicFile file(path, Overwrite::Allow);
    file.write(text);
    file.commit(false);
    return path;
}

} // namespace warplens::code
