// Turns the command line's text into the document's settings.
#pragma once

#include "app/cli/reading.h"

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
/// The same, and the fill follows the source unless it is given.
SliceSettings sliceSettingsFor(const Arguments& arguments, const Image& source);

} // namespace warplens::cli
