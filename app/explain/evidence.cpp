#include "app/explain/evidence.h"

#include <algorithm>
#include <cmath>

namespace warplens::explain {
namespace {

constexpr Index kSampledPixels = 3000;

Box contentOf(const Evidence& evidence) {
    const Size size = evidence.theirs.size();
    Box content{size.width, size.height, 0, 0};
    const Pixel bar{size.width - 1, size.height - 1};
    const auto differs = [&](Pixel pixel) {
        for (Index channel = 0; channel < evidence.channels(); ++channel) {
            if (evidence.theirValue(channel, pixel) != evidence.theirValue(channel, bar))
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
    return content;
}

} // namespace

Evidence::Evidence(const Tensor& sourcePixels, const Tensor& outputPixels, const Image& outputFile,
                   Backend& cpu)
    : backend(&cpu), source(sourcePixels), floatSource(asFloat(source)),
      theirs(asFloat(outputPixels)), sourceRange(finiteRange(source.view())),
      theirRange(finiteRange(theirs.view())),
      level(hasIntegerSource() ? 1 : (sourceRange.highest - sourceRange.lowest) / 255),
      theirsAreWhole(!outputFile.storedType.isFloat()), theirStorageError(storageError(outputFile)),
      outputSize(theirs.size()), sample(spreadOver(theirs.size(), kSampledPixels)),
      content(contentOf(*this)) {}

Region spreadOver(Size size, Index count) {
    const double ratio = static_cast<double>(size.area()) / static_cast<double>(count);
    // An odd step does not fall into stride with the scales and blocks that pipelines use.
    const Index step = static_cast<Index>(std::sqrt(ratio)) | 1;
    const Pixel start{(size.width - 1) % step / 2, (size.height - 1) % step / 2};
    return {start.x, start.y, ceilDiv(size.width, step), ceilDiv(size.height, step), step};
}

double medianOf(std::vector<float>& values) {
    if (values.empty())
        return 0;
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

} // namespace warplens::explain
