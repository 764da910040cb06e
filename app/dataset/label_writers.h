// Turns the tiles of the records, in order, into the files of one label format.
#pragma once

#include "app/dataset/labels.h"
#include "app/dataset/output_folder.h"

namespace warplens::dataset {

class LabelWriter {
public:
    LabelWriter() = default;
    LabelWriter(const LabelWriter&) = delete;
    LabelWriter& operator=(const LabelWriter&) = delete;
    virtual ~LabelWriter() = default;

    /// `entry` is the tile's in the manifest, to which the writer may add.
    virtual void addTile(const Json& record, const Json& tile, Json& entry) = 0;
    /// Returns what the format could not hold.
    virtual std::vector<Issue> finish() = 0;
};

std::unique_ptr<LabelWriter> makeCocoWriter(const OutputFolder& folder);
std::unique_ptr<LabelWriter> makeYoloWriter(const OutputFolder& folder);
std::unique_ptr<LabelWriter> makeDotaWriter(const OutputFolder& folder);

/// Where the text file of a tile's labels goes; `kind` is the name of its folder.
Path labelFileFor(LabelFormat format, const char* kind, const Json& record, const Json& tile);

/// pycocotools opens a file in the locale's encoding, which only ASCII survives everywhere.
std::string asciiJson(const Json& json);

/// A JSON object that ends in one long list, written item by item and never held whole.
class JsonListFile {
public:
    /// `head` has the fields before the list.
    JsonListFile(const Path& path, const Json& head, const std::string& listName);

    void add(const Json& item);
    /// A second, shorter list may follow, whose items are JSON text already.
    void commit(const std::string& lastName = {}, const std::vector<std::string>& lastItems = {});

private:
    AtomicFile m_file;
    const char* m_separator = "\n";
};

} // namespace warplens::dataset
