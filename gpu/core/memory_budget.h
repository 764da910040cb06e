#pragma once

#include "gpu/core/tensor_view.h"

#include <string>

namespace warplens {

/// In floating point, as a shape that is about to be refused may overflow any integer.
double bytesOf(PixelType type, const Shape& shape);

/// Such as "1.5 GB".
std::string describeBytes(double bytes);

/// Refuses a tensor that the host cannot hold. Linux grants most allocations and kills the process
/// when it touches them, so catching bad_alloc is not enough.
void requireMemory(PixelType type, const Shape& shape, const std::string& subject);

/// The same for anything else. `what` is in the plural, such as "the weights".
void requireMemory(double bytes, const std::string& subject, const std::string& what);

/// What this process can still take: the least that the machine and each control group above the
/// process has left. `root` holds /proc and /sys.
double availableMemory(const std::string& root = "");

/// For a large buffer that is about to be filled: most of that time is otherwise page faults.
void preferHugePages(void* bytes, Index count);

} // namespace warplens
