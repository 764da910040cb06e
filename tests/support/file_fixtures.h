// The files that make_files.py writes.
#pragma once

#include "app/io/files.h"
#include "tests/support/tensors.h"

namespace warplens::test {

inline Path fixtureFile(const std::string& name) {
    return Path(WARPLENS_FIXTURES) / "files" / name;
}

inline std::string bytesOf(const std::string& name) {
    return FileReader(fixtureFile(name)).readText(0, 1'000'000);
}

/// What nearly all of them hold.
inline Values ramp(Index channels, double gain) {
    Values values;
    for (Index i = 0; i < channels * 35; ++i) {
        const Index value = i / 35 * 50 + i / 7 % 5 * 10 + i % 7;
        values.push_back(static_cast<double>(value) * gain);
    }
    return values;
}

} // namespace warplens::test
