// From a warp's matrix to the source position of each sample. A thread works this out for itself
// from a matrix that a detector has left on the device.
#pragma once

#include "gpu/cuda/fused/fused_job.h"
#include "gpu/cuda/sampling/fixed_warp.h"

namespace warplens::cuda {

struct SamplePosition {
    FixedPosition x;
    FixedPosition y;
};

WARPLENS_PORTABLE double reciprocalOf(double value) {
#ifdef __CUDA_ARCH__
    double estimate;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(value));
    const double error = std::fma(-value, estimate, 1.0);
    return std::fma(estimate, std::fma(error, error, error), estimate);
#else
    return 1 / value;
#endif
}

/// Row by row.
struct Matrix3 {
    double m[9];

    /// A singular matrix gives numbers that are not finite.
    [[nodiscard]] WARPLENS_PORTABLE Matrix3 inverse(bool hasTwoRows) const {
        const auto at = [&](int row, int column) { return m[row % 3 * 3 + column % 3]; };
        const auto cofactor = [&](int i) {
            return roundedProduct(at(i % 3 + 1, i / 3 + 1), at(i % 3 + 2, i / 3 + 2)) -
                   roundedProduct(at(i % 3 + 1, i / 3 + 2), at(i % 3 + 2, i / 3 + 1));
        };
        if (hasTwoRows) {
            const double k = reciprocalOf(cofactor(8));
            return {{m[4] * k, -m[1] * k, cofactor(2) * k, -m[3] * k, m[0] * k, cofactor(5) * k, 0,
                     0, 1}};
        }
        const double k = reciprocalOf(m[0] * cofactor(0) + m[1] * cofactor(3) + m[2] * cofactor(6));
        Matrix3 result;
        WARPLENS_UNROLL
        for (int i = 0; i < 9; ++i)
            result.m[i] = cofactor(i) * k;
        return result;
    }
};

/// The positions of one column of samples. An affine warp steps in 32.32 fixed point, and any other
/// is divided in float64. Either way a position does not depend on the region or the tile.
class ColumnOfPositions {
public:
    /// Whole parts under this in size are exact in a float64 that is raised by kRaise.
    static constexpr int kReach = 1 << 19;

    WARPLENS_PORTABLE ColumnOfPositions(const FixedWarp& warp, int column)
        : m_numbers{warp.u.at(column, 0), warp.u.perRow, warp.v.at(column, 0), warp.v.perRow},
          m_isFixed(true) {}

    /// `rows` is how many rows the output has, if the matrix is affine and may be made fixed.
    WARPLENS_PORTABLE ColumnOfPositions(const Matrix3& matrix, double x, int rows, double bias) {
        const double* m = matrix.m;
        const double tops[] = {std::fma(m[0], x, m[2]), std::fma(m[3], x, m[5])};
        const auto isNear = [&](double top, double step) {
            return std::fma(std::fabs(step), static_cast<double>(rows), std::fabs(top)) <
                   kReach - 1;
        };
        m_isFixed = rows > 0 && isNear(tops[0], m[1]) && isNear(tops[1], m[4]);
        const auto held = [&](double value, double shift) {
            return m_isFixed ? bitsOf(value + (kRaise + shift)) - bitsOf(kRaise) : bitsOf(value);
        };
        m_numbers[0] = held(tops[0], bias);
        m_numbers[1] = held(m[1], 0);
        m_numbers[2] = held(tops[1], bias);
        m_numbers[3] = held(m[4], 0);
        m_numbers[4] = bitsOf(std::fma(m[6], x, m[8]));
        m_numbers[5] = bitsOf(m[7]);
    }

    [[nodiscard]] WARPLENS_PORTABLE bool isFixed() const { return m_isFixed; }

    [[nodiscard]] WARPLENS_PORTABLE SamplePosition fixedAt(int row) const {
        const Index rows = static_cast<Word>(row);
        return {FixedPosition::of(m_numbers[0] + rows * m_numbers[1]),
                FixedPosition::of(m_numbers[2] + rows * m_numbers[3])};
    }

    /// Right only if both whole parts are under kReach in size. `bias` is added to each coordinate.
    [[nodiscard]] WARPLENS_PORTABLE SamplePosition dividedAt(double y, double bias) const {
        const double scale = reciprocalOf(lineAt(2, y));
        const auto along = [&](int axis) {
            const auto bits =
                static_cast<std::uint64_t>(bitsOf(std::fma(lineAt(axis, y), scale, kRaise + bias)));
            return FixedPosition::of(static_cast<std::int64_t>(bits - bitsOf(kRaise)));
        };
        return {along(0), along(1)};
    }

    /// For any coordinate. One that is not finite lies far outside.
    [[nodiscard]] WARPLENS_PORTABLE FixedPosition farAt(int axis, double y, double bias,
                                                        int period) const {
        const double coordinate = lineAt(axis, y) * reciprocalOf(lineAt(2, y)) + bias;
        if (!(std::fabs(coordinate) < 0x1p52))
            return {kFarthestTap, 0};
        double whole = std::floor(coordinate);
        const auto fraction = static_cast<Word>((coordinate - whole) * 0xFFFFFFFF);
        if (period > 0)
            whole = std::fma(-std::floor(whole * reciprocalOf(period)), static_cast<double>(period),
                             whole);
        return {static_cast<int>(clampTo<double>(whole, -kFarthestTap, kFarthestTap)), fraction};
    }

private:
    /// Beside 1.5·2²⁰, a float64's lower word is the fraction, and its upper one counts pixels.
    static constexpr double kRaise = 0x1.8p20;

    WARPLENS_PORTABLE static std::int64_t bitsOf(double value) {
        std::int64_t bits;
        std::memcpy(&bits, &value, sizeof bits);
        return bits;
    }

    [[nodiscard]] WARPLENS_PORTABLE double lineAt(int index, double y) const {
        double line[2];
        std::memcpy(line, &m_numbers[2 * index], sizeof line);
        return std::fma(line[1], y, line[0]);
    }

    /// For each of x, y and the depth: the value in row 0, and the step from row to row. They are
    /// in fixed point, or else the bits of float64.
    std::int64_t m_numbers[6];
    bool m_isFixed;
};

/// A warp's matrix, or its items' matrices.
struct WarpMapping {
    ItemMatrices matrices;
    /// What takes an item's matrix from grid_sample's units to pixels: for x and for y, a scale and
    /// a shift, of the output and then of the source.
    double units[2][2][2];
    Matrix3 common;
    FixedWarp fixed;
    bool isFixed;
    /// Of the region.
    int x;
    int y;
    int step;
    int height;

    static WarpMapping of(const FusedPass& pass, const ItemMatrices& matrices) {
        const auto& [warp, region, stage] = *pass.warp();
        const Homography& matrix = warp.outputToSource;
        const auto fixed =
            matrix.isAffine() && !matrices.data
                ? FixedWarp::of({matrix.topRows(), warp.outputSize, warp.mode}, region)
                : std::nullopt;
        WarpMapping mapping{matrices,
                            {},
                            {},
                            fixed.value_or(FixedWarp{}),
                            fixed.has_value(),
                            static_cast<int>(region.x),
                            static_cast<int>(region.y),
                            static_cast<int>(region.step),
                            static_cast<int>(warp.outputSize.height)};
        std::ranges::copy(matrix.m, mapping.common.m);
        const bool aligned = matrices.convention == Convention::ThetaAligned;
        for (const int side : {0, 1}) {
            const Affine change = side == 0 ? pixelsToNormalized(warp.outputSize, aligned)
                                            : normalizedToPixels(pass.loadedSize, aligned);
            for (const int axis : {0, 1}) {
                mapping.units[side][axis][0] = change.m[std::size_t{4} * axis];
                mapping.units[side][axis][1] = change.m[3 * axis + 2];
            }
        }
        return mapping;
    }

    [[nodiscard]] WARPLENS_PORTABLE ColumnOfPositions columnAt(int column, Word item,
                                                               double bias) const {
        if (isFixed)
            return {fixed, column};
        const double pixel = x + column * step;
        if (!matrices.data)
            return {common, pixel, 0, bias};
        // Only whole results have item matrices, so a region's rows are the output's from `y` on.
        Matrix3 matrix = ofItem(item);
        const bool isAffine = matrices.numbers == 6;
        if (isAffine) {
            matrix.m[2] = std::fma(matrix.m[1], static_cast<double>(y), matrix.m[2]);
            matrix.m[5] = std::fma(matrix.m[4], static_cast<double>(y), matrix.m[5]);
        }
        return {matrix, pixel, isAffine ? height + FixedWarp::kOvershoot : 0, bias};
    }

    /// What a column that is not fixed takes for a row of the region.
    [[nodiscard]] WARPLENS_PORTABLE double rowAt(int row) const {
        return matrices.data && matrices.numbers == 6 ? row : y + row * step;
    }

    [[nodiscard]] WARPLENS_PORTABLE Matrix3 ofItem(Word item) const {
        Matrix3 matrix{{0, 0, 0, 0, 0, 0, 0, 0, 1}};
        const auto read = [&](const auto* all) {
            WARPLENS_UNROLL
            for (int i = 0; i < 9; ++i) {
                if (i < 6 || matrices.numbers == 9)
                    matrix.m[i] = all[Index{item} * matrices.numbers + i];
            }
        };
        if (matrices.inFloat64)
            read(static_cast<const double*>(matrices.data));
        else
            read(static_cast<const float*>(matrices.data));
        if (matrices.convention == Convention::Forward)
            return matrix.inverse(matrices.numbers == 6);
        if (matrices.convention == Convention::Inverse)
            return matrix;
        double* m = matrix.m;
        WARPLENS_UNROLL
        for (int row = 0; row < 9; row += 3) {
            m[row + 2] += m[row] * units[0][0][1] + m[row + 1] * units[0][1][1];
            m[row] *= units[0][0][0];
            m[row + 1] *= units[0][1][0];
        }
        WARPLENS_UNROLL
        for (int i = 0; i < 6; ++i)
            m[i] = m[i] * units[1][i / 3][0] + m[6 + i % 3] * units[1][i / 3][1];
        return matrix;
    }
};

} // namespace warplens::cuda
