// What the fuzzer feeds, and what the quick seeded test feeds in CI.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warplens::fuzz {

struct Target {
    std::string_view name;
    /// Returns whether the bytes were accepted. Anything but that or a clean refusal is a fault,
    /// and is thrown as a std::logic_error or left to crash.
    bool (*run)(std::string_view bytes);
    /// The fixtures to start from.
    std::vector<std::string> seedExtensions;
};

const std::vector<Target>& targets();

} // namespace warplens::fuzz
