// A session with all its files, as one file that opens on another machine. docs/formats.md
// describes it.
#pragma once

#include "app/document/document.h"
#include "app/document/json_text.h"
#include "app/engine/progress.h"

namespace warplens::report {

constexpr std::string_view kPackExtension = ".warplenspack";

/// By its name.
bool isPack(const Path& path);

/// `view` is anything that should come back with the session. A file that is loaded and is not on
/// the disk is written from its pixels. Returns a sentence for each thing that a pack cannot hold.
std::vector<std::string> packSession(const Path& path, const Document& document, const Json& view,
                                     Overwrite overwrite, const Progress& progress);

struct Unpacked {
    /// An ordinary session, which has the pack's stem.
    Path session;
    /// Its files are not loaded, and its code has not been run.
    Document document;
    /// It may come from anyone, so check its types and its ranges.
    Json view;
};

/// Makes `folder`, which must not exist, in a folder that does. A failure removes it again.
Unpacked unpackSession(const Path& pack, const Path& folder, const Progress& progress);

} // namespace warplens::report
