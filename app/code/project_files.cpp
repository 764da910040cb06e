#include "app/code/project_files.h"

#include "gpu/core/contains.h"

#include <algorithm>
#include <fstream>
#include <utility>

namespace warplens::code {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLevelsUp = 4;
constexpr int kMostEntries = 100'000;

/// Projects lie side by side there, and another's header must not be taken for this one's.
bool holdsManyProjects(const Path& folder) {
    const char* home = std::getenv("HOME");
    std::error_code ignored;
    return !folder.has_relative_path() || !folder.parent_path().has_relative_path() ||
           fs::equivalent(folder, fs::temp_directory_path(ignored), ignored) ||
           (home && fs::equivalent(folder, home, ignored));
}

std::optional<Path> findBelow(const Path& top, const Path& header, int& entries) {
    std::vector<Path> found;
    std::error_code failure;
    if (fs::is_regular_file(top / header, failure))
        return top;
    for (fs::recursive_directory_iterator entry(top, fs::directory_options::skip_permission_denied,
                                                failure);
         entry != fs::end(entry) && ++entries < kMostEntries; entry.increment(failure)) {
        if (!entry->is_directory(failure))
            continue;
        if (entry->path().filename().string().starts_with('.') ||
            fs::exists(entry->path() / ".git", failure))
            entry.disable_recursion_pending();
        else if (fs::is_regular_file(entry->path() / header, failure))
            found.push_back(entry->path());
    }
    const auto nearest =
        std::min_element(found.begin(), found.end(), [](const Path& a, const Path& b) {
            return std::pair(std::distance(a.begin(), a.end()), a) <
                   std::pair(std::distance(b.begin(), b.end()), b);
        });
    return found.empty() ? std::nullopt : std::optional(*nearest);
}

} // namespace

std::optional<Path> findIncludeFolder(const Path& source, const Path& header) {
    int entries = 0;
    Path folder = source.parent_path();
    for (int level = 0; level <= kMostLevelsUp && !holdsManyProjects(folder); ++level) {
        if (std::optional<Path> found = findBelow(folder, header, entries))
            return found;
        if (std::error_code ignored; fs::exists(folder / ".git", ignored))
            break;
        folder = folder.parent_path();
    }
    return std::nullopt;
}

std::vector<Path> companionsOf(std::span<const Path> headers, std::span<const std::string> names) {
    std::vector<Path> companions;
    for (const Path& header : headers) {
        for (const Path& folder :
             {header.parent_path(), header.parent_path().parent_path() / "src"}) {
            for (const char* extension : {".cpp", ".cu", ".cc"}) {
                const Path source = folder / header.filename().replace_extension(extension);
                std::error_code ignored;
                if (!fs::is_regular_file(source, ignored) || contains(headers, source) ||
                    contains(companions, source))
                    continue;
                const std::string text = readSource(source);
                if (std::any_of(names.begin(), names.end(), [&](const std::string& name) {
                        return text.find(name) != std::string::npos;
                    }))
                    companions.push_back(source);
            }
        }
    }
    return companions;
}

std::vector<Path> filesInDependencyList(const Path& list, const Path& folder) {
    const std::string text = readSource(list) + ' ';
    std::vector<Path> files;
    std::string name;
    // Make's syntax: a backslash goes before a space, a # and a line end, and g++ doubles a $.
    for (std::size_t at = text.find(':') + 1; at < text.size(); ++at) {
        const bool isEscape = (text[at] == '\\' && (text[at + 1] == ' ' || text[at + 1] == '#')) ||
                              (text[at] == '$' && text[at + 1] == '$');
        if (isEscape) {
            name += text[++at];
        } else if (text[at] != ' ' && text[at] != '\n' &&
                   !(text[at] == '\\' && text[at + 1] == '\n')) {
            name += text[at];
        } else if (!name.empty()) {
            std::error_code ignored;
            const Path file = fs::weakly_canonical(folder / std::exchange(name, {}), ignored);
            if (!file.string().starts_with(folder.string() + '/'))
                files.push_back(file);
        }
    }
    return files;
}

std::string readSource(const Path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

} // namespace warplens::code
