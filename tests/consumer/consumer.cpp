// A user's program, built against an installed Warplens.

#include <warplens/warplens.hpp>

int main() {
    const std::array<float, 2> row{1, 2};
    std::array<float, 2> shifted{};
    warplens::warpAffine(warplens::planar(row.data(), 1, 1, 1, 2), {{1, 0, 1, 0, 1, 0}},
                         warplens::planar(shifted.data(), 1, 1, 1, 2));
    return shifted == std::array<float, 2>{0, 1} ? 0 : 1;
}
