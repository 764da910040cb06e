#pragma once

#include "app/engine/progress.h"
#include "app/io/files.h"

#include <map>

namespace warplens::report {

/// `files` says, by its name in the archive, where each is on the disk. It does not commit.
void writeZip(AtomicFile& target, const std::map<std::string, Path>& files,
              const Progress& progress);

} // namespace warplens::report
