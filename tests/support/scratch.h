#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warplens::test {

/// A temporary folder that is removed with the test.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    [[nodiscard]] const std::filesystem::path& path() const { return m_path; }
    std::string operator/(const std::string& name) const { return (m_path / name).string(); }

    /// Returns the file's path.
    std::string write(const std::string& name, std::string_view bytes) const;
    [[nodiscard]] std::string read(const std::string& name) const;
    /// Every file and folder inside, hidden ones too, sorted.
    [[nodiscard]] std::vector<std::string> listing() const;

private:
    std::filesystem::path m_path;
};

} // namespace warplens::test
