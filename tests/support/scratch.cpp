#include "tests/support/scratch.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace warplens::test {

namespace fs = std::filesystem;

Scratch::Scratch() {
    std::string pattern = (fs::temp_directory_path() / "warplens-test-XXXXXX").string();
    if (!mkdtemp(pattern.data()))
        throw std::runtime_error("no temporary folder could be made");
    m_path = fs::canonical(pattern);
}

Scratch::~Scratch() {
    std::error_code ignored;
    fs::remove_all(m_path, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view bytes) const {
    std::ofstream(m_path / name, std::ios::binary) << bytes;
    return *this / name;
}

std::string Scratch::read(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(m_path / name, std::ios::binary).rdbuf();
    return bytes.str();
}

std::vector<std::string> Scratch::listing() const {
    std::vector<std::string> names;
    for (const auto& entry : fs::recursive_directory_iterator(m_path))
        names.push_back(entry.path().lexically_relative(m_path).string());
    std::sort(names.begin(), names.end());
    return names;
}

} // namespace warplens::test
