// The options that say how files are read and written.
#pragma once

#include "app/cli/commands.h"
#include "app/document/job.h"
#include "app/io/files.h"
#include "app/io/scaling.h"

namespace warplens::cli {

/// Reads a source or a file to compare. The options that were given replace those of `fallback`.
InputFile loadQuietly(const Arguments& arguments, const std::string& name,
                      const ReadOptions& fallback = {});
/// The same, and says how it was read.
InputFile loadInput(const Context& context, const std::string& name,
                    const ReadOptions& fallback = {});

/// Reads what the user's code made of `source`. --layout and --key are the source's, and the raw
/// options go to a file that is no picture. Axes that are in doubt are those of what was meant.
InputFile loadOutput(const Arguments& arguments, const std::string& name, const InputFile& source,
                     const std::optional<Pipeline>& meant);

/// How to read a file that stands in for a session's source. A picture is never read as its raw
/// dump.
ReadOptions readingLike(const InputFile& source, const std::string& name);

InputFile loadGridFile(const Arguments& arguments, const std::string& name);

/// Names what the format of `output` could not say about the image.
void remarkOnFormat(const Context& context, const Image& image, const Path& output);
/// The same for a job's result, and what is amiss in its grid.
void remarkOnResult(const Context& context, const Job& job, const Path& output);

inline Overwrite overwriteOf(const Arguments& arguments) {
    return arguments.force ? Overwrite::Allow : Overwrite::Refuse;
}

inline std::optional<Scaling> scalingOf(const Arguments& arguments) {
    return arguments.scale ? std::optional(parseName<Scaling>(*arguments.scale, "--scale"))
                           : std::nullopt;
}

} // namespace warplens::cli
