// Finds the user's code by reading it. A compiler would miss the branches that only another machine
// takes, and Python would have to run the code.

#include "app/code/project_files.h"
#include "app/report/folders.h"
#include "app/report/pack_contents.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <set>

namespace warplens::report {
namespace {

namespace fs = std::filesystem;

bool isSourceFile(const Path& path) {
    std::error_code missing;
    return fs::is_regular_file(path, missing);
}

/// The other machine has its own.
bool holdsSystemHeaders(const Path& folder) {
    return liesIn(folder, "/usr/include") || liesIn(folder, "/usr/local/include") ||
           folder.string().starts_with("/usr/local/cuda");
}

/// What an #include names, with its opening quote or bracket; empty for any other line.
std::string_view includedBy(std::string_view line) {
    for (const std::string_view word : {"#", "include"}) {
        line = trimmed(line);
        if (!line.starts_with(word))
            return {};
        line.remove_prefix(word.size());
    }
    line = trimmed(line);
    return line.starts_with('"') || line.starts_with('<')
               ? line.substr(0, line.find_first_of("\">", 1))
               : std::string_view();
}

class CodeTree {
public:
    explicit CodeTree(const CodeSettings& code) {
        for (const Path& folder : code.includeFolders) {
            if (const Path whole = fs::weakly_canonical(fs::absolute(folder));
                !holdsSystemHeaders(whole))
                m_includeFolders.push_back(whole);
        }
        for (const Path& file : code.files) {
            const FileReader refusesWhatIsMissing(file);
            m_unit = fs::canonical(file);
            add(m_unit.parent_path(), m_unit);
        }
        std::erase_if(m_includeFolders, [&](const Path& folder) {
            return std::none_of(m_files.begin(), m_files.end(),
                                [&](const Path& file) { return liesIn(file, folder); }) ||
                   std::none_of(m_roots.begin(), m_roots.end(),
                                [&](const Path& root) { return liesIn(folder, root); });
        });
    }

    [[nodiscard]] const std::set<Path>& files() const { return m_files; }

    /// Those in which something was found.
    [[nodiscard]] const std::vector<Path>& includeFolders() const { return m_includeFolders; }

    /// Files that find each other by relative paths keep those. Where such a group lies is nobody
    /// else's business, so it gets a number.
    [[nodiscard]] std::string nameOf(const Path& path) const {
        // In this order a folder comes before those inside it.
        const auto root = std::find_if(m_roots.begin(), m_roots.end(),
                                       [&](const Path& one) { return liesIn(path, one); });
        std::string name = fmt::format("code/{}", std::distance(m_roots.begin(), root) + 1);
        if (path != *root)
            name += '/' + path.lexically_relative(*root).string();
        std::replace(name.begin(), name.end(), '\\', '_');
        return name;
    }

private:
    /// If `file` exists, it is added, and keeps its place as seen from `folder`.
    bool add(const Path& folder, const Path& given) {
        const Path file = given.lexically_normal();
        if (!isSourceFile(file))
            return false;
        m_roots.insert(folderHolding(folder, file.parent_path()));
        if (!m_files.insert(file).second)
            return true;
        std::string text = code::readSource(file);
        if (text.starts_with("\xEF\xBB\xBF"))
            text.erase(0, 3);
        if (file.extension() == ".py") {
            addImports(file.parent_path(), text);
            return true;
        }
        for (const std::string_view line : splitAny(text, "\r\n")) {
            if (const std::string_view name = includedBy(line); name.size() > 1 && name[1] != '/')
                addHeader(file.parent_path(), name.substr(1), name.front() == '"');
        }
        // A build takes these in if the code calls what they define.
        const std::array anyName{std::string()};
        for (const Path& source : isCodeFile(file) && file.extension() != ".cuh"
                                      ? std::vector<Path>{}
                                      : code::companionsOf(std::array{file}, anyName))
            add(file.parent_path(), source);
        return true;
    }

    /// In the order in which a build looks.
    void addHeader(const Path& beside, const Path& header, bool isQuoted) {
        if (isQuoted && add(beside, beside / header))
            return;
        for (const Path& folder : m_includeFolders) {
            if (add(folder, folder / header))
                return;
        }
        if (!header.has_extension() || isSourceFile("/usr/include" / header) ||
            !m_searched.emplace(m_unit, header).second)
            return;
        if (const std::optional<Path> folder = code::findIncludeFolder(m_unit, header))
            add(folderHolding(m_unit.parent_path(), *folder), *folder / header);
    }

    /// Any name in an import may be a module, and those that have no file are not.
    void addImports(const Path& beside, std::string text) {
        // A list in brackets may go on for several lines.
        for (std::size_t at = 0; (at = text.find("import (", at)) != std::string::npos;) {
            for (; at < text.size() && text[at] != ')'; ++at)
                text[at] = text[at] == '\n' || text[at] == '\r' ? ' ' : text[at];
        }
        for (const std::string_view line : splitAny(text, "\r\n;")) {
            const std::vector<std::string_view> words = splitAny(line, " \t,()");
            if (words.size() < 2 || (words[0] != "import" && words[0] != "from"))
                continue;
            const bool isFrom = words[0] == "from";
            const std::size_t dots = std::min(words[1].find_first_not_of('.'), words[1].size());
            Path folder = dots == 0 ? m_unit.parent_path() : beside;
            for (std::size_t up = 1; up < dots; ++up)
                folder = folder.parent_path();
            for (const std::string_view word : std::span(words).subspan(isFrom ? 2 : 1))
                addModule(folder, fmt::format("{}.{}", isFrom ? words[1] : "", word));
        }
    }

    void addModule(const Path& folder, const std::string& dottedName) {
        Path path = folder;
        for (const std::string_view part : splitAny(dottedName, "./")) {
            path /= part;
            add(folder, path / "__init__.py");
            add(folder, path.string() + ".py");
        }
    }

    std::vector<Path> m_includeFolders;
    /// The given file that is being read, around which headers and modules are looked for.
    Path m_unit;
    std::set<Path> m_files;
    std::set<Path> m_roots;
    std::set<std::pair<Path, Path>> m_searched;
};

} // namespace

void addCodeFiles(CodeSettings& code, PackContents& contents) {
    if (!code.command.empty())
        contents.omissions.emplace_back(
            "The command is kept as it was typed, without its program or the files that it names.");
    const CodeTree tree(code);
    for (const Path& file : tree.files())
        contents.files[tree.nameOf(file)] = file;
    code.includeFolders = tree.includeFolders();
    for (Path& folder : code.includeFolders)
        folder = tree.nameOf(folder);
    for (Path& file : code.files)
        file = tree.nameOf(fs::canonical(file));
}

} // namespace warplens::report
