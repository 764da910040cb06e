// The .warplens file. docs/formats.md describes it.
#pragma once

#include "app/document/document.h"
#include "app/document/grid_recipe.h"
#include "app/io/files.h"

namespace warplens {

constexpr std::string_view kSessionFormat = "warplens-session";
constexpr int kSessionVersion = 2;
constexpr std::string_view kSessionExtension = ".warplens";

/// Paths are written relative to `folder`, or as they are if it is empty.
std::string formatSession(const Document& document, const Path& folder);
/// The files that the result names are not loaded. `name` is for messages.
Document parseSession(std::string_view text, const Path& folder, const std::string& name);

void saveSession(const Path& path, const Document& document, Overwrite overwrite);
Document readSession(const Path& path);

/// A grid recipe alone, on one line, as `--grid` takes it.
std::string formatGridRecipe(const GridRecipe& recipe);
GridRecipe parseGridRecipe(std::string_view text);

/// The first that has a session's extension.
std::optional<Path> sessionAmong(const std::vector<Path>& paths);

} // namespace warplens
