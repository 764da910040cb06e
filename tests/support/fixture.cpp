#include "tests/support/fixture.h"

#include <fstream>

namespace warplens::test {

Fixture::Fixture(const std::string& fileName) {
    std::ifstream file(WARPLENS_FIXTURES "/" + fileName);
    std::string line;
    if (!std::getline(file, line))
        refuse(fileName, "the fixture cannot be read");
    while (std::getline(file, line)) {
        std::istringstream words(line);
        std::string name;
        int rank = 0;
        words >> name >> rank;
        Array& array = m_arrays[name];
        array.dimensions.resize(rank);
        for (Index& dimension : array.dimensions)
            words >> dimension;
        for (std::string word; words >> word;)
            array.values.push_back(std::stod(word));
    }
}

Tensor Fixture::tensor(const std::string& name, PixelType type) const {
    std::vector<Index> sides = m_arrays.at(name).dimensions;
    sides.insert(sides.begin(), 4 - sides.size(), 1);
    return tensorOf(type, {sides[0], sides[1], sides[2], sides[3]}, values(name));
}

} // namespace warplens::test
