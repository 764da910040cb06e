// Looks around the user's file for the rest of its project, as no build system says where that is.
#pragma once

#include "app/io/files.h"

#include <optional>

namespace warplens::code {

/// The folder from which `header`, as an #include writes it, is found. The search widens from the
/// folder of `source`, and stops at the root of its repository.
std::optional<Path> findIncludeFolder(const Path& source, const Path& header);

/// The sources that have a header's name, lie beside it or in a src folder beside its folder, and
/// mention one of `names`.
std::vector<Path> companionsOf(std::span<const Path> headers, std::span<const std::string> names);

/// The user's own files in a dependency list that a compiler wrote in `folder`.
std::vector<Path> filesInDependencyList(const Path& list, const Path& folder);

/// A source as its compiler reads it: bytes, in whatever encoding its comments have.
std::string readSource(const Path& path);

} // namespace warplens::code
