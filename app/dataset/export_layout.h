// The names of an export's files, relative to its folder.
#pragma once

#include "app/dataset/labels.h"

#include <set>

namespace warplens::dataset {

/// Of the manifest, the report and the records.
constexpr int kDatasetVersion = 1;

constexpr const char* kManifestName = "manifest.json";
constexpr const char* kReportName = "report.json";
constexpr const char* kRecordsName = ".warplens-records";

/// Where the tiles of a split keep their files of one kind, such as "images" or "masks".
Path tileFolder(LabelFormat format, const std::string& kind, const std::string& split);

/// The files that describe the whole set, apart from the manifest.
std::vector<std::string> setFileNames(LabelFormat format, const std::set<std::string>& splits);

/// Every folder that an export of any format may put a tile's file in.
const std::set<Path>& allTileFolders();

/// Whether a file is named as a tile of an image with one of these stems.
bool isTileOf(const Path& file, const std::set<std::string>& stems);

/// Whether Warplens has exported a data set there, or begun to.
bool holdsAnExport(const Path& folder);
bool holdsAManifest(const Path& folder);

/// FNV-1a with a final mix. It is part of the format: shards and later versions must agree on it.
std::uint64_t hashOf(std::string_view bytes, std::uint64_t hash);
/// Tells whether a file has been changed since the manifest listed it.
std::string digestOf(const Path& file);

/// On one line; text that is not UTF-8 is mended.
std::string compactJson(const Json& json);

} // namespace warplens::dataset
