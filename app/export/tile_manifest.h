// The manifest of a folder of tiles. It can list millions, so it is never held as a JSON tree.
#pragma once

#include "app/document/json_text.h"
#include "app/io/write.h"
#include "gpu/core/slice_plan.h"

namespace warplens {

constexpr int kManifestVersion = 1;

/// The files of one export.
struct TileFiles {
    std::string stem;
    std::string extension;
    SlicePlan plan;

    [[nodiscard]] std::string name(Index tile) const {
        return tileFileName(stem, plan.box(tile), extension);
    }
};

/// `settings` is what the plan was made from, and `bytes` holds the size of each file.
void writeManifest(AtomicFile& file, const Path& source, const Json& settings,
                   const TileFiles& files, std::span<const Index> bytes);

/// What an earlier export left in a folder.
class EarlierTiles {
public:
    /// Refuses a manifest that no export wrote, as replacing it would lose someone's file.
    EarlierTiles(const Path& manifest, const Path& source);

    /// Removes those that `current` has not replaced, unless they were changed since. The tiles of
    /// another source stay.
    void removeOutdated(const TileFiles& current) const;

private:
    Path m_folder;
    std::string m_extension;
    std::vector<Index> m_corners; ///< four for each tile
    std::vector<Index> m_bytes;   ///< empty if the manifest does not say
};

} // namespace warplens
