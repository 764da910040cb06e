#pragma once

#include "tests/support/tensors.h"

#include <map>

namespace warplens::test {

/// One of the files that tests/fixtures/make_fixtures.py writes.
class Fixture {
public:
    explicit Fixture(const std::string& fileName);

    [[nodiscard]] bool has(const std::string& name) const { return m_arrays.contains(name); }
    [[nodiscard]] const Values& values(const std::string& name) const {
        return m_arrays.at(name).values;
    }
    /// Missing leading axes count as 1.
    [[nodiscard]] Tensor tensor(const std::string& name, PixelType type = PixelType::F32) const;

private:
    struct Array {
        std::vector<Index> dimensions;
        Values values;
    };
    std::map<std::string, Array> m_arrays;
};

} // namespace warplens::test
