// Runs one case, and names what can be told from its runs alone. What is left goes to a diagnosis.
#pragma once

#include "app/audit/cases.h"

namespace warplens::audit {

struct Examination {
    std::vector<Finding> findings{};
    std::optional<Finding> refusal{};
    bool hitLimit = false;
    /// The output, if it still differs once the values that `findings` account for are put right.
    SharedImage differing{};
    Sites sites{};
};

Examination examine(Subject& subject, const Case& given, bool isExact, const Progress& progress);

/// A task's two outputs as planar float32, to be looked at value by value.
class ValuePairs {
public:
    ValuePairs(const Task& task, const Image& output);

    [[nodiscard]] Index count() const { return m_found.shape().values(); }
    [[nodiscard]] float found(Index i) const { return m_found.view().values<float>()[i]; }
    [[nodiscard]] float expected(Index i) const { return m_expected.view().values<float>()[i]; }
    [[nodiscard]] ValuePosition positionOf(Index i) const;
    /// By clearly more than a level, and than the output's type can lose.
    [[nodiscard]] bool differ(Index i, double a, double b) const;
    [[nodiscard]] bool isWrong(Index i) const { return differ(i, found(i), expected(i)); }
    /// In the source's units.
    [[nodiscard]] double unscaled(Index i, double value) const;

    /// Puts the meant value wherever `isExcused` holds, and gives those places.
    std::vector<Index> excuse(const std::function<bool(Index)>& isExcused);
    /// With what was excused put right.
    [[nodiscard]] SharedImage output() const;

private:
    const Task& m_task;
    Image m_output;
    Tensor m_found;
    Tensor m_expected;
    std::vector<double> m_levels;
    double m_storageError;
};

Tensor asPlanarFloat(const Tensor& pixels);

} // namespace warplens::audit
