#pragma once

#include "gpu/core/error.h"
#include "gpu/core/tensor.h"

#include <random>
#include <vector>

namespace warplens::test {

using Values = std::vector<double>;

/// `values` are in the order batch, channel, row, column.
Tensor tensorOf(PixelType type, const Shape& shape, const Values& values,
                Packing packing = Packing::Planar);
Values valuesOf(const TensorView& view);

/// `points` are x, y, x, y…
Tensor gridOf(Size size, const Values& points, Index batch = 1);

void setValue(const MutableTensorView& view, Index item, Index channel, Index y, Index x,
              double value);

/// Seeded choices for property tests.
class Dice {
public:
    explicit Dice(unsigned seed) : m_engine(seed) {}

    Index between(Index lowest, Index highest) {
        return std::uniform_int_distribution<Index>(lowest, highest)(m_engine);
    }
    double real(double lowest, double highest) {
        return std::uniform_real_distribution<double>(lowest, highest)(m_engine);
    }
    bool flip() { return between(0, 1) == 1; }
    template <class T>
    T oneOf(std::initializer_list<T> choices) {
        return choices.begin()[between(0, std::ssize(choices) - 1)];
    }

    /// Packed, over the type's whole range; floats lie in [−1, 1].
    Tensor noise(PixelType type, const Shape& shape, Packing packing);
    /// Uninitialised, at an odd address, with gaps after rows, planes and items.
    Tensor strided(PixelType type, const Shape& shape, Packing packing);

private:
    std::mt19937 m_engine;
};

/// The message of the Error that `action` throws; empty if it throws none.
template <class Action>
std::string refusal(const Action& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

} // namespace warplens::test
