#include "app/cli/file_pairs.h"

#include "app/io/read.h"
#include "app/text/format.h"

#include <map>

namespace warplens::cli {
namespace {

using FilesByStem = std::map<std::string, std::array<std::vector<Path>, 2>>;

void addFilesIn(const Path& folder, int side, const Path& otherFolder, bool takesRaw,
                FilesByStem& all) {
    namespace fs = std::filesystem;
    for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
        const Path& path = entry->path();
        if (path.filename().string().starts_with('.') ||
            (entry->is_directory() && fs::equivalent(path, otherFolder)))
            entry.disable_recursion_pending();
        else if (!entry->is_directory() && (takesRaw || hasImageExtension(path)))
            all[path.lexically_relative(folder).replace_extension().string()][side].push_back(path);
    }
}

} // namespace

std::vector<FilePair> pairFiles(const Path& sources, const Path& outputs, bool takesRaw) {
    const bool areFolders = std::filesystem::is_directory(sources);
    if (areFolders != std::filesystem::is_directory(outputs))
        refuse((areFolders ? outputs : sources).string(), "it is no folder, and ",
               (areFolders ? sources : outputs).string(), " is one; give two files or two folders");
    if (!areFolders)
        return {{sources.stem().string(), sources, outputs}};
    if (std::filesystem::equivalent(sources, outputs))
        refuse(outputs.string(), "the sources and the outputs need a folder each");

    FilesByStem all;
    addFilesIn(sources, 0, outputs, takesRaw, all);
    addFilesIn(outputs, 1, sources, takesRaw, all);
    if (all.empty())
        refuse(sources.string(),
               "neither folder holds an image or an array; raw dumps need --raw-shape");
    std::vector<FilePair> pairs;
    for (auto& [name, sides] : all) {
        FilePair& pair = pairs.emplace_back(FilePair{name});
        for (const int side : {0, 1}) {
            std::vector<Path>& files = sides[side];
            std::sort(files.begin(), files.end());
            (side == 0 ? pair.source : pair.output) = files.empty() ? Path() : files.front();
            if (files.empty())
                pair.problem =
                    fmt::format("{} has no {} {}.*", (side == 0 ? sources : outputs).string(),
                                side == 0 ? "source" : "output", name);
            else if (files.size() > 1)
                pair.problem = fmt::format("{} and {} have the same stem", files[0].string(),
                                           files[1].string());
        }
    }
    return pairs;
}

} // namespace warplens::cli
