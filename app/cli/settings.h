// Turns the command line's text into the document's settings.
#pragma once

#include "app/cli/commands.h"
#include "app/io/files.h"

namespace warplens::cli {

/// The parsed name, or `fallback` if the option was not given.
template <class Enum>
Enum choice(const Text& text, const std::string& field, Enum fallback) {
    return text ? parseName<Enum>(*text, field) : fallback;
}

WarpSettings warpSettings(const Arguments& arguments);
GridSettings gridSettings(const Arguments& arguments);
/// An automatic tile with a given overlap depends on the source's size.
SliceSettings sliceSettings(const Arguments& arguments, Size source);

/// Reads a source or a file to compare, and says how it was read.
InputFile loadInput(const Context& context, const std::string& name,
                    std::optional<Layout> fallback = std::nullopt);

inline Overwrite overwriteOf(const Arguments& arguments) {
    return arguments.force ? Overwrite::Allow : Overwrite::Refuse;
}

} // namespace warplens::cli
