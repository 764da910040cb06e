// A detector's results, read from COCO's results format.
#pragma once

#include "app/document/json_text.h"
#include "app/io/files.h"
#include "gpu/pipeline/coordinates.h"

namespace warplens::boxes {

struct Detection {
    /// The file's image_id: the item of the pipeline's output. Nothing if the file gives none.
    std::optional<Index> item;
    Index category = 0;
    double score = 0;
    EdgeBox box;
};

struct Detections {
    /// Of the file, for messages.
    std::string name;
    std::vector<Detection> all;
    /// The same as the file has them, with every key.
    Json::array_t entries;

    /// The entry's category_name, which SAHI writes, or else its category_id.
    [[nodiscard]] std::string categoryName(std::size_t entry) const;
};

/// Refuses the whole file if one entry is bad, and says which.
Detections readDetections(const Path& path);
Detections parseDetections(std::string_view text, const std::string& name);

/// Whether it is a .json file that holds a list of objects, or an empty one. Labels, sessions and
/// preprocessor files are objects, and a matrix is a list of numbers. It reads only the start.
bool looksLikeDetections(const Path& path);

} // namespace warplens::boxes
