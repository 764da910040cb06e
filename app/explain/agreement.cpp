#include "app/explain/agreement.h"

#include "app/explain/limits.h"
#include "app/explain/outline.h"
#include "app/explain/value_map.h"
#include "app/text/format.h"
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
        const double levels = std::max(size - stored - allowed.step, 0.0) / allowed.level;
        agreement.largestLevels = std::max({agreement.largestLevels, levels, limits::kFloatNoise});
        leaning.sums[isFlat] += difference / std::max(allowed.level, allowed.step);
    }
}

std::string shapeText(const Shape& shape) {
    return fmt::format("{}{} with {}",
                       shape.batch > 1 ? fmt::format("{} items of ", shape.batch) : "",
                       shape.size(), countOf(shape.channels, "channel"));
}

} // namespace

bool Agreement::passes(bool isExact) const {
    return otherShape.empty() &&
           (isExact ? largestLevels == 0
                    : largestLevels <= limits::kCloseError && std::abs(lean) <= limits::kMostLean);
}

Finding describe(const Agreement& agreement, bool isExact) {
    if (!agreement.otherShape.empty())
        return {agreement.otherShape, "size"};
    if (agreement.passes(true))
        return {"The output is what was meant."};
    if (agreement.passes(isExact))
        return {"The output is what was meant, to within one level and with no bias."};
    if (!std::isfinite(agreement.largestLevels))
        return {"The output or what was meant is not finite where the other is."};
    return {fmt::format("The output differs from what was meant by up to {} of the source{}.",
                        agreement.largestLevels < 1.005
                            ? "a level"
                            : formatNumber(agreement.largestLevels, 3) + " levels",
                        agreement.largestLevels <= limits::kCloseError && !agreement.passes(false)
                            ? fmt::format(", and by {:+.2f} on average", agreement.lean)
                            : "")};
}

double levelOf(const Image& source) {
    const ValueRange range = source.rangeOfData.value_or(source.range);
    return source.storedType.isFloat() && range.highest > range.lowest
               ? (range.highest - range.lowest) / 255
               : 1;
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
    const bool isWhole = !output.storedType.isFloat() || !job.storedOutputType().isFloat();
    Agreement agreement;
    for (Index item = 0; item < shape.batch; ++item) {
        const Tensor ours = asFloat(job.evaluate(cpu, Region::whole(shape.size()), item).values);
        const Tensor theirs = asFloat(output.pixels.item(item));
        const TensorView a = ours.view();
        const TensorView b = theirs.view();
        for (Index channel = 0; channel < shape.channels; ++channel) {
            const double level = levelOf(*source) * std::abs(outline.channels[channel].gain);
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
    return agreement;
}

} // namespace warplens::explain
