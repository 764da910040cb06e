#include "app/audit/unlikeness.h"

#include "app/explain/agreement.h"
#include "app/explain/matrices.h"
#include "app/explain/value_map.h"
#include "gpu/api/dispatch.h"

namespace warplens::audit {
namespace {

constexpr double kNoOutput = 100;
/// A stray access counts against a binding, but less than a picture that is slightly off.
constexpr double kForFault = 0.004;

struct Correlation {
    double count = 0, a = 0, b = 0, aa = 0, bb = 0, ab = 0;

    void add(double first, double second) {
        count += 1, a += first, b += second;
        aa += first * first, bb += second * second, ab += first * second;
    }
    [[nodiscard]] double value() const {
        const double spread = (count * aa - a * a) * (count * bb - b * b);
        return spread > 0 && std::isfinite(spread) ? (count * ab - a * b) / std::sqrt(spread) : 0;
    }
};

} // namespace

Backend& hostBackend() {
    static const std::unique_ptr<Backend> backend = makeBackend(api::fastestOnHost());
    return *backend;
}

Tensor expectedOf(const Task& task) {
    const Shape& shape = task.outputShape();
    Tensor all(PixelType::F32, shape, Packing::Planar);
    for (Index item = 0; item < shape.batch; ++item)
        copyValues(
            asFloat(task.job().evaluate(hostBackend(), Region::whole(shape.size()), item).values)
                .view(),
            all.mutableView().items(item, 1));
    return all;
}

std::vector<double> levelsOf(const Task& task) {
    const double level = explain::levelOf(*task.source());
    const bool isWhole = !task.job().storedOutputType().isFloat();
    std::vector<double> levels;
    for (const explain::ChannelLine& line : task.outline().channels)
        levels.push_back(isWhole ? std::ceil(level * std::abs(line.gain) - 1e-6)
                                 : level * std::abs(line.gain));
    return levels;
}

Trial::Trial(Task task) : m_task(std::move(task)), m_expected(expectedOf(m_task)) {}

double Trial::unlikenessOf(const Outcome& outcome) const {
    const Shape& shape = m_expected.shape();
    if (!outcome.output || outcome.output->pixels.shape() != shape)
        return outcome.output ? kNoOutput / 2 : kNoOutput;
    const TensorView ours = m_expected.view();
    const TensorView theirs = outcome.output->pixels.view();
    const std::vector<double> levels = levelsOf(m_task);
    const Index pixels = shape.batch * shape.size().area();
    const Index step = pixels / 8192 * 2 + 1;
    double error = 0;
    double unwritten = 0;
    double count = 0;
    // With the channels as they are, and reversed. Only the picture counts, and not a fill around
    // it.
    std::vector<std::array<Correlation, 2>> likeness(shape.channels);
    for (Index i = 0; i < pixels; i += step) {
        const Index item = i / shape.size().area();
        const Pixel at{i % shape.width, i / shape.width % shape.height};
        const bool isInside =
            explain::depthIn(m_task.pictureSize(), m_task.sampledBy(item, at)) >= 0;
        for (Index channel = 0; channel < shape.channels; ++channel, ++count) {
            const double found = valueAt(theirs, item, channel, at.y, at.x);
            const double expected = valueAt(ours, item, channel, at.y, at.x);
            const double apart = std::abs(found - expected) / levels[channel];
            const bool isGarbage =
                !(apart <= 1.5) && (found == outcome.unwrittenValue || !(apart < 1e9));
            unwritten += isGarbage;
            // The logarithm keeps a gross error in a few values from hiding a small one in all.
            error += isGarbage ? 6 : apart > 1.5 ? std::log(apart) : 0;
            if (isInside && !isGarbage) {
                likeness[channel][0].add(found, expected);
                likeness[channel][1].add(
                    found,
                    valueAt(ours, item, shape.channels >= 3 && channel < 3 ? 2 - channel : channel,
                            at.y, at.x));
            }
        }
    }
    double least = 1;
    for (const auto& [plain, reversed] : likeness)
        least = std::min(least, std::max(plain.value(), reversed.value()));
    const double shapeError =
        4 * std::max(0.0, 0.999 - least) + 2 * std::max(0.0, unwritten / count - 0.5);
    return shapeError + 0.05 * std::min(error / count, 10.0) +
           (outcome.faults.empty() ? 0 : kForFault);
}

} // namespace warplens::audit
