#include "app/audit/examination.h"
#include "app/audit/unlikeness.h"
#include "app/explain/value_map.h"

namespace warplens::audit {

Tensor asPlanarFloat(const Tensor& pixels) {
    Tensor planar(PixelType::F32, pixels.shape(), Packing::Planar);
    for (Index item = 0; item < pixels.shape().batch; ++item)
        copyValues(asFloat(pixels.item(item)).view(), planar.mutableView().items(item, 1));
    return planar;
}

ValuePairs::ValuePairs(const Task& task, const Image& output)
    : m_task(task), m_output(output), m_found(asPlanarFloat(output.pixels)),
      m_expected(expectedOf(task)), m_levels(levelsOf(task)),
      m_storageError(2 * std::max(relativeStorageError(output.storedType),
                                  relativeStorageError(task.job().storedOutputType()))) {}

ValuePosition ValuePairs::positionOf(Index i) const {
    const Shape& shape = m_found.shape();
    const Index plane = i / shape.size().area();
    return {plane / shape.channels,
            plane % shape.channels,
            {i % shape.width, i / shape.width % shape.height}};
}

bool ValuePairs::differ(Index i, double a, double b) const {
    return a != b && !(std::abs(a - b) <=
                       1.01 * m_levels[positionOf(i).channel] + m_storageError * std::abs(b));
}

double ValuePairs::unscaled(Index i, double value) const {
    const explain::ChannelLine& line = m_task.outline().channels[positionOf(i).channel];
    return (value - line.bias) / line.gain;
}

std::vector<Index> ValuePairs::excuse(const std::function<bool(Index)>& isExcused) {
    std::vector<Index> places;
    for (Index i = 0; i < count(); ++i) {
        if (isExcused(i)) {
            m_found.mutableView().values<float>()[i] = expected(i);
            places.push_back(i);
        }
    }
    return places;
}

SharedImage ValuePairs::output() const {
    Tensor pixels(m_output.pixels.type(), m_found.shape(), m_output.pixels.view().packing());
    const MutableTensorView view = pixels.mutableView();
    withSampledType(view.type, [&](auto zero) {
        using Value = decltype(zero);
        constexpr float kHighest = std::numeric_limits<Value>::max();
        for (Index i = 0; i < count(); ++i) {
            const auto [item, channel, at] = positionOf(i);
            view.values<Value>()[view.offset(item, channel, at.y, at.x)] = static_cast<Value>(
                std::is_integral_v<Value> ? std::clamp(std::round(found(i)), 0.0F, kHighest)
                                          : found(i));
        }
    });
    Image image = m_output;
    image.pixels = pixels;
    image.original.reset();
    image.range = finiteRange(pixels.view());
    return std::make_shared<const Image>(std::move(image));
}

} // namespace warplens::audit
