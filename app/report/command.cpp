#include "app/report/command.h"

#include "app/document/json_text.h"
#include "app/document/session.h"
#include "app/io/samples.h"
#include "app/report/folders.h"
#include "app/report/html.h"

namespace warplens::report {
namespace {

/// With a slash at its end. Empty for the root, which hides nothing.
std::string folderPrefix(const Path& folder) {
    return folder.is_absolute() && folder.has_relative_path() ? (folder / "").string() : "";
}

std::string homePrefix() {
    const char* home = std::getenv("HOME");
    return folderPrefix(home ? home : "");
}

/// Only what decides the verdict, with no file that is the output of code.
Document repeatablePart(Document document) {
    dropUnusedStages(document);
    document.dataset = {};
    document.detections = {};
    document.pointPairs.clear();
    for (Side& side : document.sides)
        side.file = side.code ? InputFile{} : side.file;
    return document;
}

bool savedSessionHolds(const Path& session, const Document& document) {
    try {
        const Path folder = std::filesystem::absolute(session).parent_path();
        return formatSession(repeatablePart(readSession(session)), folder) ==
               formatSession(document, folder);
    } catch (const Error&) {
        return false;
    }
}

std::string sessionWithAKeyALine(const Document& document, const Path& folder) {
    const Json json = Json::parse(formatSession(document, folder));
    std::vector<std::string> lines;
    for (const auto& entry : json.items())
        lines.push_back(fmt::format("\"{}\": {}", entry.key(), entry.value().dump()));
    return fmt::format("{{\n  {}\n}}", fmt::join(lines, ",\n  "));
}

} // namespace

std::string shellWord(std::string_view word) {
    constexpr std::string_view kPlain =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+.,/:=@";
    if (!word.empty() && word.find_first_not_of(kPlain) == std::string_view::npos)
        return std::string(word);
    std::string quoted = "'";
    while (!word.empty()) {
        const std::size_t length = visibleLength(word);
        if (length == 0) // dash has no $'...'
            quoted +=
                fmt::format("'\"$(printf '\\{:03o}')\"'", static_cast<unsigned char>(word.front()));
        else
            quoted += word.front() == '\'' ? "'\\''" : word.substr(0, length);
        word.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return quoted + '\'';
}

std::string shellPath(std::string_view path) {
    std::error_code gone;
    const std::string here = folderPrefix(std::filesystem::current_path(gone));
    const std::string home = homePrefix();
    const auto lengthIn = [whole = std::string(path) + '/'](const std::string& prefix) {
        return whole.starts_with(prefix) ? prefix.size() : 0;
    };
    const std::size_t hidden = std::max(lengthIn(here), lengthIn(home));
    const std::string rest(hidden > 0 && hidden >= path.size() ? "." : path.substr(hidden));
    if (lengthIn(home) > lengthIn(here))
        return "~/" + shellWord(rest);
    // A dash would start an option. What is left of a longer path may also have a slash in front,
    // or look like the name of a sample.
    const bool needsDot = rest.starts_with('-') ||
                          (hidden > 0 && (rest.starts_with('/') || rest.starts_with("sample:")));
    return shellWord(needsDot ? "./" + rest : rest);
}

std::vector<Path> pathsNamedBy(const Document& document) {
    std::vector<Path> paths;
    for (const InputFile& file : document.files()) {
        const bool isCodeOutput =
            std::any_of(document.sides.begin(), document.sides.end(),
                        [&](const Side& side) { return side.code && side.file == file; });
        if (!isBuiltIn(file.path) && !isCodeOutput)
            paths.push_back(file.path);
    }
    for (const Side& side : document.sides) {
        const CodeSettings code = side.code.value_or(CodeSettings{});
        paths.insert(paths.end(), code.files.begin(), code.files.end());
        paths.insert(paths.end(), code.includeFolders.begin(), code.includeFolders.end());
    }
    paths.insert(paths.end(),
                 {document.dataset.labels, document.dataset.images, document.detections.file});
    std::erase(paths, Path());
    return paths;
}

Command commandFor(const Document& document, const Path& session) {
    const Document part = repeatablePart(document);
    const std::string start = part.codeSide() ? "warplens-cli audit " : "warplens-cli check ";
    const auto placeOf = [](const Path& file) {
        return fmt::format("Run it in the folder that holds {}.", file.string());
    };
    if (!session.empty() && savedSessionHolds(session, part))
        return {start + shellPath(session.filename().string()), placeOf(session.filename())};

    std::vector<Path> paths = pathsNamedBy(part);
    if (paths.empty())
        return {start + shellWord(sessionWithAKeyALine(part, {})), "Run it in any folder."};
    for (Path& path : paths)
        path = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
    Path folder = paths.front().parent_path();
    for (const Path& path : paths)
        folder = folderHolding(folder, path.parent_path());
    return {start + shellWord(sessionWithAKeyALine(part, folder)),
            placeOf(paths.front().lexically_relative(folder))};
}

std::string withoutFolders(std::string text, const std::vector<Path>& files) {
    std::vector<std::string> prefixes;
    for (const Path& file : files) {
        std::error_code gone;
        const Path whole = std::filesystem::absolute(file, gone);
        prefixes.push_back(folderPrefix(whole.parent_path()));
        prefixes.push_back(
            folderPrefix(std::filesystem::weakly_canonical(whole, gone).parent_path()));
    }
    // Backwards, a folder comes before those above it.
    std::sort(prefixes.rbegin(), prefixes.rend());
    const auto replace = [&](const std::string& prefix, std::string_view with) {
        for (std::size_t at = 0;
             !prefix.empty() && (at = text.find(prefix, at)) != std::string::npos;)
            text.replace(at, prefix.size(), with);
    };
    for (const std::string& prefix : prefixes)
        replace(prefix, "");
    replace(homePrefix(), "~/");
    return text;
}

} // namespace warplens::report
