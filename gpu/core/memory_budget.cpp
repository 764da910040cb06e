#include "gpu/core/memory_budget.h"

#include "gpu/core/error.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <iomanip>
#include <memory>
#include <optional>
#include <sys/mman.h>
#include <unistd.h>

namespace warplens {
namespace {

// Smaller requests are the per-frame ones, and are not worth reading /proc for.
constexpr double kAlwaysGrantedBytes = 128e6;

/// The number after `name` in a file of names and numbers.
std::optional<double> entryOf(const std::string& file, std::string_view name) {
    std::ifstream entries(file);
    for (std::string word; entries >> word;) {
        if (double number = 0; word == name && entries >> number)
            return number;
    }
    return std::nullopt;
}

/// How a version of control groups names its files.
struct GroupFiles {
    const char* mount;
    const char* limit;
    const char* used;
    const char* activeCache;
    const char* idleCache;
};
constexpr GroupFiles kVersion2{"/sys/fs/cgroup", "/memory.max", "/memory.current", "active_file",
                               "inactive_file"};
constexpr GroupFiles kVersion1{"/sys/fs/cgroup/memory", "/memory.limit_in_bytes",
                               "/memory.usage_in_bytes", "total_active_file",
                               "total_inactive_file"};

double leftInGroup(const std::string& folder, const GroupFiles& files) {
    double limit = 0;
    double used = 0;
    if (!(std::ifstream(folder + files.limit) >> limit))
        return HUGE_VAL;
    std::ifstream(folder + files.used) >> used;
    // The kernel gives up cached files before it kills anything.
    const std::string statistics = folder + "/memory.stat";
    const double cached = entryOf(statistics, files.activeCache).value_or(0) +
                          entryOf(statistics, files.idleCache).value_or(0);
    return std::clamp(limit - used + cached, 0.0, limit);
}

} // namespace

double availableMemory(const std::string& root) {
    const double installed =
        static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    double available =
        entryOf(root + "/proc/meminfo", "MemAvailable:").value_or(installed / 1024) * 1024;
    // Each line is "number:controllers:path", with no controllers in version 2.
    std::ifstream groups(root + "/proc/self/cgroup");
    for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                                std::getline(groups, controllers, ':') &&
                                                std::getline(groups, path);) {
        if (!controllers.empty() && controllers.find("memory") == std::string::npos)
            continue;
        const GroupFiles& files = controllers.empty() ? kVersion2 : kVersion1;
        // Slurm and systemd set the limit on a group further up, and a container sees only the top.
        for (path += '/'; !path.empty();) {
            path.resize(path.find('/') == std::string::npos ? 0 : path.rfind('/'));
            available = std::min(available, leftInGroup(concat(root, files.mount, path), files));
        }
    }
    return available;
}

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

void requireMemory(double bytes, const std::string& subject, const std::string& what) {
    if (bytes <= kAlwaysGrantedBytes)
        return;
    if (const double available = availableMemory(); bytes > available)
        refuse(subject, what, " need ", describeBytes(bytes), " of memory, and ",
               describeBytes(available), " is available");
}

void requireMemory(PixelType type, const Shape& shape, const std::string& subject) {
    if (const double bytes = bytesOf(type, shape); bytes > kAlwaysGrantedBytes)
        requireMemory(bytes, subject,
                      concat(shape.batch > 1 ? concat(shape.batch, " images of ") : "",
                             shape.size(), " pixels"));
}

} // namespace warplens
