#include "gpu/core/memory_budget.h"

#include "gpu/core/error.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <iomanip>
#include <memory>
#include <sys/mman.h>
#include <unistd.h>

namespace warplens {
namespace {

// Smaller requests are the per-frame ones, and are not worth reading /proc for.
constexpr double kAlwaysGrantedBytes = 128e6;

double availableBytes() {
    double available =
        static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    std::ifstream memoryInfo("/proc/meminfo");
    for (std::string word; memoryInfo >> word;) {
        if (Index kibibytes = 0; word == "MemAvailable:" && memoryInfo >> kibibytes)
            available = static_cast<double>(kibibytes) * 1024;
    }
    if (Index containerLimit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> containerLimit)
        available = std::min(available, static_cast<double>(containerLimit));
    return available;
}

} // namespace

double bytesOf(PixelType type, const Shape& shape) {
    double bytes = 1;
    for (const Index factor :
         {bytesPerValue(type), shape.batch, shape.channels, shape.height, shape.width})
        bytes *= static_cast<double>(factor);
    return bytes;
}

std::string describeBytes(double bytes) {
    constexpr std::array units{"bytes", "kB", "MB", "GB", "TB", "PB"};
    std::size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit)
        bytes /= 1000;
    return concat(std::setprecision(3), bytes, ' ', units[unit]);
}

void preferHugePages(void* bytes, Index count) {
    constexpr std::size_t kHugePage = 2 << 20;
    auto space = static_cast<std::size_t>(count);
    if (space >= 8 * kHugePage && std::align(kHugePage, kHugePage, bytes, space))
        madvise(bytes, space / kHugePage * kHugePage, MADV_HUGEPAGE);
}

void requireMemory(PixelType type, const Shape& shape, const std::string& subject) {
    const double needed = bytesOf(type, shape);
    if (needed <= kAlwaysGrantedBytes)
        return;
    if (const double available = availableBytes(); needed > available)
        refuse(subject, shape.batch > 1 ? concat(shape.batch, " images of ") : "", shape.size(),
               " pixels need ", describeBytes(needed), " of memory, and ", describeBytes(available),
               " is available");
}

} // namespace warplens
