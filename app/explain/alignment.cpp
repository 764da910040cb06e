#include "app/explain/alignment.h"

#include "app/explain/candidate.h"
#include "gpu/core/parallel.h"

#include <opencv2/imgproc.hpp>

namespace warplens::explain {
namespace {

constexpr int kSmallestSide = 20;
constexpr Index kCoarsePixels = 2500;
constexpr Index kFinePixels = 9000;

struct Observation {
    Pixel pixel;
    Index channel; ///< of the source
    float value;
};

struct Sloped {
    double value = 0;
    double slopeX = 0;
    double slopeY = 0;
};

/// The weights of an axis's taps, and their derivatives.
template <int Taps>
std::pair<std::array<double, Taps>, std::array<double, Taps>> slopedWeights(double a) {
    const double b = 1 - a;
    if constexpr (Taps == 2)
        return {{b, a}, {-1, 1}};
    else
        return {{-0.75 * a * b * b, (1.25 * a - 2.25) * a * a + 1, (1.25 * b - 2.25) * b * b + 1,
                 -0.75 * a * a * b},
                {-0.75 * b * (b - 2 * a), (3.75 * a - 4.5) * a, (4.5 - 3.75 * b) * b,
                 -0.75 * a * (2 * b - a)}};
}

/// The point must have all its taps inside.
template <int Taps>
Sloped slopedSample(const TensorView& image, Index channel, Point at) {
    const Pixel whole{static_cast<Index>(at.x), static_cast<Index>(at.y)};
    const auto [across, acrossSlope] = slopedWeights<Taps>(at.x - static_cast<double>(whole.x));
    const auto [down, downSlope] = slopedWeights<Taps>(at.y - static_cast<double>(whole.y));
    Sloped sum;
    for (int j = 0; j < Taps; ++j) {
        const float* row = image.values<float>() +
                           image.offset(0, channel, whole.y + j - Taps / 4, whole.x - Taps / 4);
        double value = 0;
        double slope = 0;
        for (int i = 0; i < Taps; ++i) {
            value += across[i] * row[i * image.strides.column];
            slope += acrossSlope[i] * row[i * image.strides.column];
        }
        sum = {sum.value + down[j] * value, sum.slopeX + down[j] * slope,
               sum.slopeY + downSlope[j] * value};
    }
    return sum;
}

/// Only values that vary say where they came from, and the extremes may have been clipped.
std::vector<Observation> observe(const TensorView& output, Index count, bool reversed) {
    const Region region = spreadOver(output.size(), count);
    std::vector<Observation> kept;
    for (Index channel = 0; channel < std::min<Index>(output.shape.channels, 4); ++channel) {
        const auto at = [&](Index x, Index y) {
            return output.values<float>()[output.offset(0, channel, y, x)];
        };
        const ValueRange range = finiteRange(output.channels(channel, 1).crop(region));
        for (Index i = 0; i < region.size().area(); ++i) {
            const Pixel pixel{region.pixelX(i % region.width), region.pixelY(i / region.width)};
            const float value = at(pixel.x, pixel.y);
            const bool varies = value != at(std::max<Index>(pixel.x - 1, 0), pixel.y) ||
                                value != at(pixel.x, std::max<Index>(pixel.y - 1, 0));
            if (varies && value > range.lowest && value < range.highest)
                kept.push_back(
                    {pixel, reversed ? reversedChannel(channel, output.shape.channels) : channel,
                     value});
        }
    }
    return kept;
}

/// Solves for the matrix's six numbers, and a gain and a bias for each channel.
class GaussNewton {
public:
    GaussNewton(const TensorView& source, const TensorView& output, Index pixels, bool reversed)
        : m_source(source), m_output(output.size()), m_seen(observe(output, pixels, reversed)),
          m_toUnit(pixelsToNormalized(m_output, false)), m_ours(m_seen.size()),
          m_lines(source.shape.channels) {}

    Estimate refine(const Affine& start, Interpolation mode, int steps, double closeEnough) {
        Estimate estimate{start, HUGE_VAL};
        for (int step = 0; step < steps; ++step) {
            sampleAt(estimate.outputToSource, mode);
            const auto change = solve(step == 0, estimate.error);
            if (!change)
                break;
            for (int k = 0; k < 6; ++k)
                estimate.outputToSource.m[k] += change->m[k];
            const double moved = distanceBetween(*change, {{}}, m_output);
            if (step > 0 && moved < std::max(closeEnough, estimate.error / 3))
                break;
        }
        return estimate;
    }

private:
    using Row = cv::Vec<double, 8>;
    using Normal = cv::Matx<double, 8, 8>;

    struct Response {
        double gain = 0;
        double bias = 0;
    };

    void sampleAt(const Affine& matrix, Interpolation mode) {
        parallelFor(std::ssize(m_seen), 2048, [&](Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                const Observation& seen = m_seen[i];
                const Point at =
                    matrix({static_cast<double>(seen.pixel.x), static_cast<double>(seen.pixel.y)});
                m_ours[i] = !(depthIn(m_source.size(), at) > 1.001) ? Sloped{NAN}
                            : mode == Interpolation::Bicubic
                                ? slopedSample<4>(m_source, seen.channel, at)
                                : slopedSample<2>(m_source, seen.channel, at);
            }
        });
    }

    /// Matches each channel's mean and spread, which needs no alignment.
    void guessResponses() {
        std::vector<std::array<double, 6>> sums(m_lines.size());
        for (std::size_t i = 0; i < m_seen.size(); ++i) {
            const double x = m_ours[i].value;
            const double y = m_seen[i].value;
            auto& sum = sums[m_seen[i].channel];
            if (std::isfinite(x))
                sum = {sum[0] + 1,     sum[1] + x,     sum[2] + y,
                       sum[3] + x * x, sum[4] + y * y, sum[5] + x * y};
        }
        for (std::size_t channel = 0; channel < sums.size(); ++channel) {
            const auto& [n, x, y, xx, yy, xy] = sums[channel];
            const double gain =
                std::copysign(std::sqrt((n * yy - y * y) / (n * xx - x * x)), n * xy - x * y);
            m_lines[channel] =
                std::isnormal(gain) ? Response{gain, (y - gain * x) / n} : Response{};
        }
    }

    /// In the source's units; NaN where there is nothing to compare.
    [[nodiscard]] double errorOf(std::size_t i) const {
        const Response& line = m_lines[m_seen[i].channel];
        return line.gain == 0 ? NAN : (m_seen[i].value - line.bias) / line.gain - m_ours[i].value;
    }

    std::optional<Affine> solve(bool first, double& standardError) {
        if (first)
            guessResponses();
        std::vector<float> sizes;
        for (std::size_t i = 0; i < m_seen.size(); i += m_seen.size() / 2000 + 1) {
            if (const double error = errorOf(i); std::isfinite(error))
                sizes.push_back(static_cast<float>(std::abs(error)));
        }
        if (sizes.size() < 16)
            return std::nullopt;
        // Cauchy weights: damage and padding count for little, and rounding noise in full.
        const double scale = 6 * medianOf(sizes) + 1e-12;

        std::vector<Normal> normals(m_lines.size());
        std::vector<Row> sides(m_lines.size());
        double squares = 0;
        double weights = 0;
        for (std::size_t i = 0; i < m_seen.size(); ++i) {
            const double error = errorOf(i);
            if (!std::isfinite(error))
                continue;
            const double weight = 1 / (1 + error * error / (scale * scale));
            const Point unit = m_toUnit(
                {static_cast<double>(m_seen[i].pixel.x), static_cast<double>(m_seen[i].pixel.y)});
            const auto [value, x, y] = m_ours[i];
            const Row row{x * unit.x, x * unit.y, x, y * unit.x, y * unit.y, y, value, 1};
            Normal& normal = normals[m_seen[i].channel];
            for (int a = 0; a < 8; ++a) {
                for (int b = a; b < 8; ++b)
                    normal(a, b) += weight * row[a] * row[b];
            }
            sides[m_seen[i].channel] += row * (weight * error);
            squares += weight * error * error;
            weights += weight;
        }

        const int unknowns = 6 + 2 * static_cast<int>(m_lines.size());
        cv::Mat1d all = cv::Mat1d::eye(unknowns, unknowns) * 1e-18;
        cv::Mat1d side = cv::Mat1d::zeros(unknowns, 1);
        for (int channel = 0; channel < static_cast<int>(m_lines.size()); ++channel) {
            const auto place = [&](int k) { return k < 6 ? k : k + 2 * channel; };
            for (int a = 0; a < 8; ++a) {
                side(place(a)) += sides[channel][a];
                for (int b = 0; b < 8; ++b)
                    all(place(a), place(b)) += normals[channel](std::min(a, b), std::max(a, b));
            }
        }
        for (int k = 6; k < unknowns; ++k)
            all(k, k) = all(k, k) < 1e-17 ? 1 : all(k, k);
        cv::Mat1d inverse;
        if (cv::invert(all, inverse, cv::DECOMP_CHOLESKY) == 0)
            return std::nullopt;
        const cv::Mat1d change(inverse * side);
        if (!cv::checkRange(change))
            return std::nullopt;
        for (int channel = 0; channel < static_cast<int>(m_lines.size()); ++channel) {
            Response& line = m_lines[channel];
            line = {line.gain * (1 + change(6 + 2 * channel)),
                    line.bias + line.gain * change(7 + 2 * channel)};
        }
        double variance = 0;
        for (const int axis : {0, 3}) {
            for (const Point corner : {Point{1, 1}, {1, -1}, {-1, 1}, {-1, -1}}) {
                const cv::Mat1d lever = (cv::Mat1d(3, 1) << corner.x, corner.y, 1);
                variance =
                    std::max(variance, lever.dot(inverse(cv::Rect(axis, axis, 3, 3)) * lever));
            }
        }
        standardError = std::sqrt(variance * squares / weights);
        return Affine{{change(0), change(1), change(2), change(3), change(4), change(5)}} *
               m_toUnit;
    }

    TensorView m_source;
    Size m_output;
    std::vector<Observation> m_seen;
    Affine m_toUnit;
    std::vector<Sloped> m_ours;
    std::vector<Response> m_lines;
};

TensorView viewOf(const cv::Mat& grey) {
    return TensorView::packed(reinterpret_cast<const std::byte*>(grey.data), PixelType::F32,
                              {1, 1, grey.rows, grey.cols}, Packing::Planar);
}

} // namespace

Pyramid::Pyramid(const Tensor& floatPixels) {
    const TensorView view = floatPixels.view();
    cv::Mat1f mean(static_cast<int>(view.shape.height), static_cast<int>(view.shape.width));
    const Index colours = view.shape.channels == 4 ? 3 : view.shape.channels;
    parallelRows(view.shape, [&](Index, Index y) {
        float* row = mean[static_cast<int>(y)];
        for (Index x = 0; x < view.shape.width; ++x) {
            float sum = 0;
            for (Index channel = 0; channel < colours; ++channel)
                sum += view.values<float>()[view.offset(0, channel, y, x)];
            row[x] = std::isfinite(sum) ? sum / static_cast<float>(colours) : 0;
        }
    });
    m_levels.push_back(mean);
    while (std::min(m_levels.back().rows, m_levels.back().cols) >= 2 * kSmallestSide) {
        cv::Mat half;
        cv::pyrDown(m_levels.back(), half);
        m_levels.push_back(half);
    }
}

Affine alignCoarsely(const Pyramid& source, const Pyramid& output, const Affine& start) {
    Affine matrix = start;
    for (int level = std::min(output.top(), 4); level >= 0; --level) {
        const double shrink = std::log2(std::abs(matrix.determinant()) + 1e-12) / 2;
        const int sourceLevel =
            std::clamp(level + static_cast<int>(std::lround(shrink)), 0, source.top());
        const auto up = [](int by) { return Affine::scaling(std::exp2(by), std::exp2(by)); };
        GaussNewton solver(viewOf(source.at(sourceLevel)), viewOf(output.at(level)), kCoarsePixels,
                           false);
        const Affine found =
            solver.refine(up(-sourceLevel) * matrix * up(level), Interpolation::Bilinear, 15, 0.02)
                .outputToSource;
        matrix = up(sourceLevel) * found * up(-level);
    }
    return matrix;
}

Estimate alignFinely(const Evidence& evidence, const Affine& start, Interpolation mode,
                     bool reversed) {
    return GaussNewton(evidence.floatSource.view(), evidence.theirs.view(), kFinePixels, reversed)
        .refine(start, mode, 16, 2e-5);
}

} // namespace warplens::explain
