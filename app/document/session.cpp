#include "app/document/session.h"

#include "app/document/session_fields.h"
#include "app/document/session_version_1.h"

namespace warplens {
namespace {

constexpr Index kMaxSessionBytes = 16'000'000;

Path absoluteFolderOf(const Path& file) {
    return std::filesystem::absolute(file).parent_path();
}

} // namespace

std::string formatSession(const Document& document, const Path& folder) {
    Json json{{"format", kSessionFormat}, {"version", kSessionVersion}};
    json.update(archive::Writer{folder}.write(document));
    return formatJson(json);
}

Document parseSession(std::string_view text, const Path& folder, const std::string& name) {
    const Json json = parseJson(text, name);
    if (!json.is_object() || json.value("format", Json()) != kSessionFormat)
        refuse(name, "it is not a Warplens session");
    const Json version = json.value("version", Json());
    if (!version.is_number_integer() || version < 1)
        refuse(name, "it has no valid version number");
    if (version > kSessionVersion)
        refuse(name, "it has format version ", version, ", and this Warplens reads up to ",
               kSessionVersion, "; update Warplens to open it");
    Document document;
    archive::Reader{folder, name}.read(json, document);
    if (version == 1)
        readVersion1Settings(json, folder, name, document);
    if (document.source.path.empty())
        refuse(name, "it names no source");
    if (const std::optional<int> side = document.codeSide()) {
        const Side& own = document.sides[*side];
        const Side& other = document.sides[1 - *side];
        if (own.isFile() || other.isFile() || other.code ||
            own.code->files.empty() == own.code->command.empty())
            refuse(name,
                   "a side that is code has files or a command, and the other side is computed");
    }
    return document;
}

void saveSession(const Path& path, const Document& document, Overwrite overwrite) {
    AtomicFile file(path, overwrite);
    file.write(formatSession(document, absoluteFolderOf(path)));
    file.commit();
}

Document readSession(const Path& path) {
    return parseSession(readTextFile(path, kMaxSessionBytes), absoluteFolderOf(path),
                        path.string());
}

std::optional<Path> sessionAmong(const std::vector<Path>& paths) {
    for (const Path& path : paths) {
        if (path.extension() == kSessionExtension)
            return path;
    }
    return std::nullopt;
}

std::string formatGridRecipe(const GridRecipe& recipe) {
    Json json = archive::Writer{}.write(recipe);
    const Json defaults = archive::Writer{}.write(GridRecipe{});
    for (const auto& entry : defaults.items()) {
        if (entry.key() != "base" && json[entry.key()] == entry.value())
            json.erase(entry.key());
    }
    return json.dump();
}

GridRecipe parseGridRecipe(std::string_view text) {
    GridRecipe recipe;
    archive::Reader{{}, "grid"}.read(parseJson(text, "grid"), recipe);
    return recipe;
}

} // namespace warplens
