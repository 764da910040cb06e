#include "app/engine/file_side.h"

#include "app/document/stored_numbers.h"
#include "gpu/backend/run_steps.h"
#include "gpu/compare/tap_spread.h"

#include <mutex>

namespace warplens {
namespace {

/// A file's stages prepare it for the comparison, and are not what is being compared.
Backend& preparingBackend() {
    static const std::unique_ptr<Backend> reference = makeBackend(BackendKind::Reference);
    return *reference;
}

} // namespace

struct FileSide::Whole {
    std::once_flag computed;
    Tensor values;
};

FileSide::FileSide(const Side& side)
    : m_file(side.file.image), m_job(m_file, side.pipeline.value_or(Pipeline{}), TileView::Batch),
      m_scales(m_file->pixels.shape().channels), m_whole(std::make_shared<Whole>()) {
    for (const Step& step : m_job.steps()) {
        std::vector<Scale> next(step.shape.channels);
        const auto* change = step.as<ValueChange>();
        for (std::size_t channel = 0; change && channel < next.size(); ++channel) {
            const ChannelRule& rule = change->channels[channel];
            const Scale& before = m_scales[rule.from];
            next[channel] = {before.gain * rule.divide * rule.deviation,
                             before.bias + before.gain * rule.divide * rule.mean};
        }
        if (change || step.as<YuvDecode>())
            m_scales = next;
    }
}

bool FileSide::onlyShifts() const {
    return std::all_of(m_scales.begin(), m_scales.end(),
                       [](const Scale& scale) { return scale.gain == 1; });
}

NumberType FileSide::type() const {
    return coarserOf(m_job.program().output().type,
                     onlyShifts() ? numberTypeOf(m_file->storedType) : NumberType::F64);
}

double FileSide::storingErrorAt(Index channel, double value) const {
    const NumberType stored = numberTypeOf(m_file->storedType);
    const auto [gain, bias] = m_scales[channel];
    if (!hasStages() || traitsOf(stored).isInteger())
        return onlyShifts() ? 0 : 0.5 / std::abs(gain);
    // Adding the bias leaves an error of its size even where the sum is near zero.
    const double magnitude =
        std::min(std::abs(value * gain) + std::abs(bias), m_file->range.largestMagnitude());
    return std::max(std::ldexp(1, -traitsOf(stored).digits), kBlendingError) * magnitude /
           std::abs(gain);
}

Piece FileSide::evaluate(const Region& region, Index item) const {
    if (hasStages())
        return {m_job.evaluate(preparingBackend(), region, item).values, region};
    return {m_file->pixels.item(item).crop(region),     region, {}, {},
            numbersOf(*m_file).item(item).crop(region), m_file};
}

NumberView FileSide::numbers() const {
    if (!hasStages())
        return numbersOf(*m_file);
    std::call_once(m_whole->computed, [&] {
        m_whole->values = runProgram(preparingBackend(), m_file->pixels, m_job.program());
    });
    return m_whole->values.view();
}

} // namespace warplens
