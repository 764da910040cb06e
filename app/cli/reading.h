// The options that say how files are read and written.
#pragma once

#include "app/cli/commands.h"
#include "app/io/files.h"
#include "app/io/scaling.h"

namespace warplens::cli {

/// Reads a source or a file to compare. The options that were given replace those of `fallback`.
InputFile loadQuietly(const Arguments& arguments, const std::string& name,
                      const ReadOptions& fallback = {});
/// The same, and says how it was read.
InputFile loadInput(const Context& context, const std::string& name,
                    const ReadOptions& fallback = {});

/// How to read a file that stands in for a session's source. A picture is never read as its raw
/// dump.
ReadOptions readingLike(const InputFile& source, const std::string& name);

InputFile loadGridFile(const Arguments& arguments, const std::string& name);

inline Overwrite overwriteOf(const Arguments& arguments) {
    return arguments.force ? Overwrite::Allow : Overwrite::Refuse;
}

inline std::optional<Scaling> scalingOf(const Arguments& arguments) {
    return arguments.scale ? std::optional(parseName<Scaling>(*arguments.scale, "--scale"))
                           : std::nullopt;
}

} // namespace warplens::cli
