// What packing and unpacking agree on.
#pragma once

#include "app/io/files.h"

#include <algorithm>

namespace warplens::report {

constexpr std::string_view kPackFormat = "warplens-pack";
constexpr int kPackVersion = 1;
constexpr const char* kPackManifest = "manifest.json";
constexpr const char* kPackedSession = "session.warplens";

constexpr double kMostUnpackedBytes = 32e9;
constexpr std::size_t kMostPackedFiles = 20'000;
constexpr int kMostPackedDepth = 64;
constexpr std::size_t kMostManifestBytes = 16'000'000;

/// Whether a name stays inside the folder that it is unpacked in, on any system, and not too deep.
inline bool staysInside(std::string_view name) {
    const std::string enclosed = '/' + std::string(name) + '/';
    const auto has = [&](std::string_view part) {
        return enclosed.find(part) != std::string::npos;
    };
    return !has("//") && !has("/./") && !has("/../") && !has("\\") && !has({"\0", 1}) &&
           std::count(name.begin(), name.end(), '/') <= kMostPackedDepth;
}

/// Refuses what is past the limits.
void requirePackFits(const Path& pack, std::size_t files, double bytes);

} // namespace warplens::report
