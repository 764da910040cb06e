#include "app/explain/evidence.h"

#include "app/document/stored_numbers.h"
#include "gpu/backend/run_steps.h"

#include <cmath>

namespace warplens::explain {
namespace {

Box contentOf(const Evidence& evidence) {
    const Size size = evidence.theirs.size();
    Box content{size.width, size.height, 0, 0};
    const Pixel corner{size.width - 1, size.height - 1};
    const auto differs = [&](Pixel pixel) {
        for (Index channel = 0; channel < evidence.theirs.shape().channels; ++channel) {
            const float value = evidence.theirValue(channel, pixel);
            const float bar = evidence.theirValue(channel, corner);
            if (value != bar && !(std::isnan(value) && std::isnan(bar)))
                return true;
        }
        return false;
    };
    for (Index y = 0; y < size.height; ++y) {
        Index first = 0;
        Index end = size.width;
        while (first < end && !differs({first, y}))
            ++first;
        while (end > first && !differs({end - 1, y}))
            --end;
        if (first < end)
            content = {std::min(content.x0, first), std::min(content.y0, y),
                       std::max(content.x1, end), y + 1};
    }
    return content.empty() ? Box::whole(size) : content;
}

/// Beyond this, a value is not part of the picture.
ValueRange tameRangeOf(const TensorView& sample) {
    std::vector<float> values;
    for (Index channel = 0; channel < sample.shape.channels; ++channel) {
        for (Index i = 0; i < sample.size().area(); ++i) {
            const double value =
                valueAt(sample, 0, channel, i / sample.shape.width, i % sample.shape.width);
            if (std::isfinite(value))
                values.push_back(static_cast<float>(value));
        }
    }
    std::sort(values.begin(), values.end());
    const std::size_t tail = values.size() / 20;
    if (values.empty() || values[tail] == values[values.size() - 1 - tail])
        return {-HUGE_VAL, HUGE_VAL};
    const double low = values[tail];
    const double high = values[values.size() - 1 - tail];
    return {low - limits::kWildSpans * (high - low), high + limits::kWildSpans * (high - low)};
}

/// A bright star is far beyond the rest too. So unless nodata may have been blended into its
/// neighbours, only the most extreme value is taken for it.
Tensor tamed(const Tensor& floats, const Region& sample, bool mayBeBlended) {
    const ValueRange tame = tameRangeOf(floats.view().crop(sample));
    const ValueRange all = finiteRange(floats.view());
    if (all.lowest >= tame.lowest && all.highest <= tame.highest)
        return floats;
    Tensor copy = Tensor::copyOf(floats.view(), floats.view().packing());
    for (float& value : std::span(copy.mutableView().values<float>(), copy.shape().values())) {
        if ((value < tame.lowest || value > tame.highest) &&
            (mayBeBlended || value == all.lowest || value == all.highest))
            value = NAN;
    }
    return copy;
}

bool hasHoles(const TensorView& floats) {
    for (Index channel = 0; channel < floats.shape.channels; ++channel) {
        for (Index y = 0; y < floats.shape.height; ++y) {
            const float* row = floats.values<float>() + floats.offset(0, channel, y, 0);
            for (Index x = 0; x < floats.shape.width; ++x) {
                if (!std::isfinite(row[x * floats.strides.column]))
                    return true;
            }
        }
    }
    return false;
}

} // namespace

Evidence::Evidence(const Tensor& sourcePixels, const Tensor& outputPixels, const Image& outputFile,
                   Backend& cpu)
    : backend(&cpu),
      source(isInteger(sourcePixels.type())
                 ? sourcePixels
                 : tamed(sourcePixels, spreadOver(sourcePixels.size(), limits::kSampledPixels),
                         false)),
      floatSource(asFloat(source)), sourceHasHoles(!hasIntegerSource() && hasHoles(source.view())),
      theirs(asFloat(outputPixels)), content(contentOf(*this)),
      sample(spreadOver(content, limits::kSampledPixels)),
      tameTheirs(isInteger(outputPixels.type()) ? theirs : tamed(theirs, sample, sourceHasHoles)),
      sourceRange(finiteRange(source.view())), theirRange(finiteRange(tameTheirs.view())),
      level(hasIntegerSource() ? 1 : (sourceRange.highest - sourceRange.lowest) / 255),
      theirType(numberTypeOf(outputFile.storedType)),
      theirStorageError(relativeStorageError(outputFile.storedType) *
                        theirRange.largestMagnitude()),
      outputSize(theirs.size()) {}

Region spreadOver(const Box& box, Index count) {
    const Size size = box.size();
    const double ratio = static_cast<double>(size.area()) / static_cast<double>(count);
    // An odd step does not fall into stride with the scales and blocks that pipelines use.
    const Index step = static_cast<Index>(std::sqrt(ratio)) | 1;
    return {box.x0 + (size.width - 1) % step / 2, box.y0 + (size.height - 1) % step / 2,
            ceilDiv(size.width, step), ceilDiv(size.height, step), step};
}

Tensor runStages(Backend& cpu, const Tensor& source, const Pipeline& stages,
                 std::optional<Region> region) {
    const Program program = lower(stages, {{source.shape(), numberTypeOf(source.type())}});
    const Shape& shape = program.output().shape;
    const Region wanted = region.value_or(Region::whole(shape.size()));
    if (program.steps.empty())
        return source.crop(wanted);
    Tensor result(program.steps.back().type, Shape{1, shape.channels}.withSize(wanted.size()),
                  packingAfter(source.view()));
    runSteps(cpu, source, program.steps, 0, wanted, result.mutableView());
    return result;
}

double medianOf(std::vector<float>& values) {
    if (values.empty())
        return 0;
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

} // namespace warplens::explain
