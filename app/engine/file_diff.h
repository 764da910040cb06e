#pragma once

#include "app/document/input_file.h"
#include "gpu/compare/diff.h"

namespace warplens {

/// For two results of unknown origin: 0 for integers, 1e-5 of the largest magnitude for floats.
double fileTolerance(const Image& a, const Image& b);

/// Compares two files of one shape. An npy array that float32 does not hold is read again, so that
/// its values are compared as they are stored.
Diff diffFiles(const InputFile& a, const InputFile& b, double tolerance);

} // namespace warplens
