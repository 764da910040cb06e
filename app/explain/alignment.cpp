#include "app/explain/alignment.h"

#include "app/explain/opencv_view.h"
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

/// The weights of an axis's taps, and their derivatives. `k` is the cubic's coefficient.
template <int Taps>
std::pair<std::array<double, Taps>, std::array<double, Taps>>
slopedWeights(double a, [[maybe_unused]] double k) {
    const double b = 1 - a;
    if constexpr (Taps == 2)
        return {{b, a}, {-1, 1}};
    else
        return {{k * a * b * b, ((k + 2) * a - k - 3) * a * a + 1,
                 ((k + 2) * b - k - 3) * b * b + 1, k * a * a * b},
                {k * b * (b - 2 * a), (3 * (k + 2) * a - 2 * (k + 3)) * a,
                 (2 * (k + 3) - 3 * (k + 2) * b) * b, k * a * (2 * b - a)}};
}

/// The point must have all its taps inside.
template <int Taps>
Sloped slopedSample(const TensorView& image, Index channel, Point at, double k) {
    const Pixel whole{static_cast<Index>(at.x), static_cast<Index>(at.y)};
    const auto [across, acrossSlope] = slopedWeights<Taps>(at.x - static_cast<double>(whole.x), k);
    const auto [down, downSlope] = slopedWeights<Taps>(at.y - static_cast<double>(whole.y), k);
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
std::vector<Observation> observe(const TensorView& output, const Region& region, bool reversed) {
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

/// Solves for the matrix's numbers, and a gain and a bias for each channel.
class GaussNewton {
public:
    GaussNewton(const TensorView& source, const TensorView& output, const Region& region,
                bool reversed, Freedom freedom)
        : m_source(source), m_output(output.size()), m_seen(observe(output, region, reversed)),
          m_toUnit(pixelsToNormalized(m_output, false)), m_numbers(static_cast<int>(freedom)),
          m_ours(m_seen.size()), m_lines(source.shape.channels) {}

    Estimate refine(const stage::Warp& start, int steps, double closeEnough) {
        Estimate estimate{start, HUGE_VAL};
        for (int step = 0; step < steps; ++step) {
            const Homography before = estimate.mapping();
            // From −1…1 over the output, so that all its numbers are of a like size.
            m_matrix = withLastOne(before * Homography::of(normalizedToPixels(m_output, false)));
            sampleAt(before, start);
            if (!solve(step == 0, estimate.error))
                break;
            const Homography after = withLastOne(m_matrix * Homography::of(m_toUnit));
            if (!isUsable(after, m_output))
                break;
            estimate.warp.setNumbers(std::span(after.m).first(after.isAffine() ? 6 : 9));
            if (step > 0 && distanceBetween(before, after, m_output) <
                                std::max(closeEnough, estimate.error / 3))
                break;
        }
        return estimate;
    }

private:
    static constexpr int kMostUnknowns = 10;
    using Row = cv::Vec<double, kMostUnknowns>;
    using Normal = cv::Matx<double, kMostUnknowns, kMostUnknowns>;

    static Homography withLastOne(Homography matrix) {
        const double last = matrix.m[8];
        for (double& value : matrix.m)
            value /= last;
        return matrix;
    }

    /// How a value with these slopes changes with each of the matrix's numbers.
    [[nodiscard]] Row rowAt(Point unit, double slopeX, double slopeY) const {
        const double x = slopeX / m_matrix.depthAt(unit);
        const double y = slopeY / m_matrix.depthAt(unit);
        const Point at = m_matrix(unit);
        const double outward = -(x * at.x + y * at.y);
        return {x * unit.x,       x * unit.y,       x, y * unit.x, y * unit.y, y,
                outward * unit.x, outward * unit.y, 0, 0};
    }

    struct Response {
        double gain = 0;
        double bias = 0;
    };

    void sampleAt(const Homography& matrix, const stage::Warp& how) {
        parallelFor(std::ssize(m_seen), 2048, [&](Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                const Observation& seen = m_seen[i];
                const Point at = matrix(pointOf(seen.pixel));
                m_ours[i] = !(depthIn(m_source.size(), at) > 1.001) ? Sloped{NAN}
                            : how.mode == Interpolation::Bicubic
                                ? slopedSample<4>(m_source, seen.channel, at, how.cubicCoefficient)
                                : slopedSample<2>(m_source, seen.channel, at, 0);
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

    /// Moves the matrix by one step, and says whether it could.
    bool solve(bool first, double& standardError) {
        if (first)
            guessResponses();
        std::vector<float> sizes;
        for (std::size_t i = 0; i < m_seen.size(); i += m_seen.size() / 2000 + 1) {
            if (const double error = errorOf(i); std::isfinite(error))
                sizes.push_back(static_cast<float>(std::abs(error)));
        }
        if (sizes.size() < 16)
            return false;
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
            Row row = rowAt(m_toUnit(pointOf(m_seen[i].pixel)), m_ours[i].slopeX, m_ours[i].slopeY);
            row[m_numbers] = m_ours[i].value;
            row[m_numbers + 1] = 1;
            Normal& normal = normals[m_seen[i].channel];
            for (int a = 0; a < m_numbers + 2; ++a) {
                for (int b = a; b < m_numbers + 2; ++b)
                    normal(a, b) += weight * row[a] * row[b];
            }
            sides[m_seen[i].channel] += row * (weight * error);
            squares += weight * error * error;
            weights += weight;
        }

        const int unknowns = m_numbers + 2 * static_cast<int>(m_lines.size());
        cv::Mat1d all = cv::Mat1d::eye(unknowns, unknowns) * 1e-18;
        cv::Mat1d side = cv::Mat1d::zeros(unknowns, 1);
        for (int channel = 0; channel < static_cast<int>(m_lines.size()); ++channel) {
            const auto place = [&](int k) { return k < m_numbers ? k : k + 2 * channel; };
            for (int a = 0; a < m_numbers + 2; ++a) {
                side(place(a)) += sides[channel][a];
                for (int b = 0; b < m_numbers + 2; ++b)
                    all(place(a), place(b)) += normals[channel](std::min(a, b), std::max(a, b));
            }
        }
        for (int k = m_numbers; k < unknowns; ++k)
            all(k, k) = all(k, k) < 1e-17 ? 1 : all(k, k);
        cv::Mat1d inverse;
        if (cv::invert(all, inverse, cv::DECOMP_CHOLESKY) == 0)
            return false;
        const cv::Mat1d change(inverse * side);
        if (!cv::checkRange(change))
            return false;
        for (int channel = 0; channel < static_cast<int>(m_lines.size()); ++channel) {
            Response& line = m_lines[channel];
            line = {line.gain * (1 + change(m_numbers + 2 * channel)),
                    line.bias + line.gain * change(m_numbers + 1 + 2 * channel)};
        }
        standardError = std::sqrt(varianceAtWorstCorner(inverse) * squares / weights);
        for (int k = 0; k < m_numbers; ++k)
            m_matrix.m[k] += change(k);
        return true;
    }

    [[nodiscard]] double varianceAtWorstCorner(const cv::Mat1d& inverse) const {
        const cv::Mat1d ofMatrix = inverse(cv::Rect(0, 0, m_numbers, m_numbers));
        double variance = 0;
        for (const Point axis : {Point{1, 0}, {0, 1}}) {
            for (const Point corner : {Point{1, 1}, {1, -1}, {-1, 1}, {-1, -1}}) {
                const cv::Mat lever =
                    cv::Mat(rowAt(corner, axis.x, axis.y)).rowRange(0, m_numbers).clone();
                variance = std::max(variance, lever.dot(ofMatrix * lever));
            }
        }
        return variance;
    }

    TensorView m_source;
    Size m_output;
    std::vector<Observation> m_seen;
    Affine m_toUnit;
    int m_numbers;
    Homography m_matrix;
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
            row[x] = sum / static_cast<float>(colours);
        }
        // A hole takes its neighbour's value, so that it does not pass for a feature.
        float last = 0;
        for (float& value : std::span(row, view.shape.width))
            last = value = std::isfinite(value) ? value : last;
    });
    m_levels.push_back(mean);
    while (std::min(m_levels.back().rows, m_levels.back().cols) >= 2 * kSmallestSide) {
        cv::Mat half;
        cv::pyrDown(m_levels.back(), half);
        m_levels.push_back(half);
    }
}

Homography alignCoarsely(const Pyramid& source, const Pyramid& output, const Homography& start,
                         Freedom freedom) {
    const auto up = [](int by) {
        return Homography::of(Affine::scaling(std::exp2(by), std::exp2(by)));
    };
    Homography matrix = start;
    for (int level = std::min(output.top(), 4); level >= 0; --level) {
        const Point shrink = shrinkOf(matrix, viewOf(output.at(0)).size());
        const auto halvings = std::lround(std::log2(shrink.x * shrink.y + 1e-12) / 2);
        const int sourceLevel = std::clamp(level + static_cast<int>(halvings), 0, source.top());
        const TensorView theirs = viewOf(output.at(level));
        GaussNewton solver(viewOf(source.at(sourceLevel)), theirs,
                           spreadOver(theirs.size(), kCoarsePixels), false, freedom);
        const stage::Warp scaled = warpBy(up(-sourceLevel) * matrix * up(level), theirs.size());
        matrix = up(sourceLevel) * solver.refine(scaled, 15, 0.02).mapping() * up(-level);
    }
    return matrix;
}

Estimate alignFinely(const Evidence& evidence, const stage::Warp& start, bool reversed,
                     Freedom freedom) {
    return GaussNewton(evidence.floatSource.view(), evidence.tameTheirs.view(),
                       spreadOver(evidence.content, kFinePixels), reversed, freedom)
        .refine(start, 16, 2e-5);
}

Affine alignToBlurred(const Evidence& evidence, const Affine& start, bool reversed) {
    // A little narrower than Pillow's bilinear, and a little wider than its bicubic.
    constexpr double kSigmaPerShrink = 0.33;
    const Point shrink = shrinkOf(Homography::of(start), evidence.outputSize);
    const Point sigma{kSigmaPerShrink * (transposes(start) ? shrink.y : shrink.x),
                      kSigmaPerShrink * (transposes(start) ? shrink.x : shrink.y)};
    if (evidence.channels() > CV_CN_MAX || !(sigma.x * sigma.y > 0 && sigma.x + sigma.y < 100))
        return start;
    const Tensor blurred = Tensor::copyOf(evidence.floatSource.view(), Packing::Interleaved);
    cv::Mat pixels = matOver(blurred.view());
    const auto side = [](double own) { return 2 * cvCeil(2.5 * own) + 1; };
    cv::GaussianBlur(pixels, pixels, {side(sigma.x), side(sigma.y)}, sigma.x, sigma.y);
    return GaussNewton(blurred.view(), evidence.tameTheirs.view(),
                       spreadOver(evidence.content, kFinePixels), reversed, Freedom::Affine)
        .refine(warpBy(start, evidence.outputSize), 10, 2e-3)
        .warp.matrix;
}

} // namespace warplens::explain
