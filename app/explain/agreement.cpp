#include "app/explain/agreement.h"

#include "app/document/stored_numbers.h"
#include "app/engine/side_tolerance.h"
#include "app/explain/evidence.h"
#include "app/explain/outline.h"
#include "app/explain/value_map.h"
#include "app/text/format.h"
#include "gpu/compare/two_results.h"
#include "gpu/core/number_text.h"

namespace warplens::explain {
namespace {

/// What one channel may differ by, in the output's units.
struct Allowance {
    double level;
    /// Two results that were each stored differ by `share` of their size, and by `step`.
    double share;
    double step;
};

/// Flat areas count apart, as rounding has no say there. They would thin out the lean of the rest,
/// and the rest would thin out that of a fill.
struct Leaning {
    std::array<double, 2> sums{};
    std::array<double, 2> counts{};

    [[nodiscard]] double largest() const {
        double most = 0;
        for (const int isFlat : {0, 1}) {
            const double count = counts[isFlat];
            const double mean = count > 0 ? sums[isFlat] / count : 0;
            // Chance gives few values a lean of their own.
            if (count > 0 && std::abs(mean) - 1.5 / std::sqrt(count) > std::abs(most))
                most = mean;
        }
        return most;
    }
};

void compareRow(const float* ours, Index ourStep, const float* theirs, Index theirStep, Index width,
                const Allowance& allowed, Agreement& agreement, Leaning& leaning) {
    float before = NAN;
    for (Index x = 0; x < width; ++x) {
        const float expected = ours[x * ourStep];
        const float found = theirs[x * theirStep];
        const int isFlat = std::exchange(before, expected) == expected ? 1 : 0;
        ++leaning.counts[isFlat];
        if (found == expected || (std::isnan(found) && std::isnan(expected)))
            continue;
        const double difference = double{found} - expected;
        if (!std::isfinite(difference)) {
            agreement.largestError = agreement.largestLevels = HUGE_VAL;
            continue;
        }
        const double stored = allowed.share * std::abs(expected);
        const double size = std::abs(difference);
        agreement.largestError = std::max(agreement.largestError, size);
        if (size <= stored + limits::kFloatNoise * allowed.level)
            continue;
        // A value with a fraction was never rounded to a step.
        const double step = found == std::floor(found) ? allowed.step : 0;
        const double levels = std::max(size - stored - step, 0.0) / allowed.level;
        agreement.largestLevels = std::max({agreement.largestLevels, levels, limits::kFloatNoise});
        leaning.sums[isFlat] += difference / std::max(allowed.level, step);
    }
}

std::string shapeText(const Shape& shape) {
    return fmt::format("{}{} with {}",
                       shape.batch > 1 ? fmt::format("{} items of ", shape.batch) : "",
                       shape.size(), countOf(shape.channels, "channel"));
}

std::string otherLayoutOf(const Job& meant, const Image& output) {
    const auto isPlanar = [](Layout layout) {
        return layout == Layout::CHW || layout == Layout::NCHW;
    };
    const bool isNamed =
        std::any_of(meant.pipeline().begin(), meant.pipeline().end(), [](const Stage& one) {
            return one.isOn && one.as<stage::Cast>() && one.as<stage::Cast>()->layout;
        });
    if (!isNamed || !output.facts.isArray || meant.outputShape().channels == 1 ||
        isPlanar(output.layout) == isPlanar(meant.outputLayout()))
        return {};
    return fmt::format("The output is stored as {}, where {} was meant.", nameOf(output.layout),
                       nameOf(meant.outputLayout()));
}

std::optional<Finding> lossToCastOf(const Job& meant, const Image& output) {
    const StoredType wanted = meant.storedOutputType();
    if (wanted.isFloat() == output.storedType.isFloat() || !givesNormalisedValues(meant) ||
        output.range.largestMagnitude() > kLargestNormalisedMagnitude)
        return std::nullopt;
    const std::string types =
        fmt::format("is {}, where {} was meant", nameOf(numberTypeOf(output.storedType)),
                    nameOf(numberTypeOf(wanted)));
    return Finding{fmt::format("The output {}. The values are normalised, and a cast to whole "
                               "numbers keeps next to nothing of them.",
                               types),
                   "normalization",
                   {},
                   types + ", and integers cannot hold normalised values"};
}

} // namespace

bool Agreement::valuesPass(bool isExact) const {
    return otherShape.empty() &&
           (isExact ? largestLevels == 0
                    : largestLevels <= limits::kCloseError && std::abs(lean) <= limits::kMostLean);
}

Finding describe(const Agreement& agreement, bool isExact) {
    if (!agreement.otherShape.empty())
        return {agreement.otherShape, "size"};
    if (agreement.valuesPass(true))
        return {"The output's values are what was meant."};
    if (agreement.valuesPass(isExact))
        return {"The output's values are what was meant, to within one level and with no bias."};
    if (!std::isfinite(agreement.largestLevels))
        return {"The output or what was meant is not finite where the other is."};
    return {fmt::format(
        "The output differs from what was meant by up to {} of the source{}.",
        agreement.largestLevels < 1.005 ? "a level"
                                        : formatNumber(agreement.largestLevels, 3) + " levels",
        agreement.largestLevels <= limits::kCloseError && !agreement.valuesPass(false)
            ? fmt::format(", and by {:+.2f} on average", agreement.lean)
            : "")};
}

double levelOf(const Image& source) {
    if (!source.storedType.isFloat())
        return 1;
    const TensorView sample =
        source.pixels.item(0).view().crop(spreadOver(source.pixels.size(), limits::kSampledPixels));
    std::vector<double> values;
    for (Index channel = 0; channel < sample.shape.channels; ++channel) {
        for (Index i = 0; i < sample.size().area(); ++i)
            values.push_back(
                valueAt(sample, 0, channel, i / sample.shape.width, i % sample.shape.width));
    }
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    // Nodata counts once, however much of the picture it takes.
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
    const std::size_t tail = values.size() > 4 ? values.size() / 50 + 1 : 0;
    const double usual = values.empty() ? 0 : values[values.size() - 1 - tail] - values[tail];
    const double whole = source.range.highest - source.range.lowest;
    const double range = usual > 0 && whole > limits::kOutlyingSpans * usual ? usual : whole;
    return range > 0 ? range / 255 : 1;
}

Agreement agreementOf(const SharedImage& source, const Pipeline& meant, const Image& output,
                      Backend& cpu) {
    const Job job(source, meant, TileView::Batch);
    const Shape& shape = job.outputShape();
    if (shape != output.pixels.shape())
        return {fmt::format("The output is {}, and what was meant gives {}.",
                            shapeText(output.pixels.shape()), shapeText(shape))};
    const Outline outline(job);
    const double share = 2 * std::max(relativeStorageError(output.storedType),
                                      relativeStorageError(job.storedOutputType()));
    const bool isWhole = !job.storedOutputType().isFloat();
    const double sourceLevel = levelOf(*source);
    Agreement agreement{.otherLayout = otherLayoutOf(job, output)};
    for (Index item = 0; item < shape.batch; ++item) {
        const Tensor ours = asFloat(job.evaluate(cpu, Region::whole(shape.size()), item).values);
        const Tensor theirs = asFloat(output.pixels.item(item));
        const TensorView a = ours.view();
        const TensorView b = theirs.view();
        for (Index channel = 0; channel < shape.channels; ++channel) {
            const double level = sourceLevel * std::abs(outline.channels[channel].gain);
            // A difference of a level comes out as a whole number of steps.
            const Allowance allowed{level, share, isWhole ? std::ceil(level - 1e-6) - level : 0};
            Leaning leaning;
            for (Index y = 0; y < shape.height; ++y)
                compareRow(a.values<float>() + a.offset(0, channel, y, 0), a.strides.column,
                           b.values<float>() + b.offset(0, channel, y, 0), b.strides.column,
                           shape.width, allowed, agreement, leaning);
            if (std::abs(leaning.largest()) > std::abs(agreement.lean))
                agreement.lean = leaning.largest();
        }
    }
    if (!agreement.valuesPass(false))
        agreement.lossToCast = lossToCastOf(job, output);
    return agreement;
}

} // namespace warplens::explain
