#include "gpu/pipeline/lowering.h"

#include "gpu/core/validate.h"

#include <algorithm>
#include <cmath>

namespace warplens {

Lowering::Lowering(SourceFacts source) : m_source(std::move(source)), m_format(m_source.format) {
    validateShape(m_format.shape, "source");
    endStage();
}

Size Lowering::resolve(const TargetSize& target) const {
    const Size size = target.size.value_or(m_source.format.shape.size());
    validateSize(size, "size");
    return size;
}

Fill Lowering::usualTileFill() const {
    // It is one of the source's values, and means nothing once those have been changed.
    const auto changesValues = [](const Step& step) {
        const auto* change = step.as<ValueChange>();
        return change && !change->isIncidental;
    };
    const bool changed = std::any_of(m_program.steps.begin(), m_program.steps.end(), changesValues);
    return changed ? Fill{kDefaultSliceFill} : m_source.tileFill;
}

Fill Lowering::stored(const Fill& fill) const {
    validateFill(fill, sampledType(), channels());
    const NumberTraits& traits = traitsOf(m_format.type);
    Fill values = fill;
    for (double& value : values) {
        if (m_format.type == NumberType::F16)
            value = Float16(static_cast<float>(value));
        else if (m_format.type == NumberType::BF16)
            value = Bfloat16(static_cast<float>(value));
        else if (traits.isInteger())
            value = std::isnan(value)
                        ? 0
                        : std::clamp(std::abs(value) < 0x1p52 ? std::floor(value + 0.5) : value,
                                     traits.lowest, traits.highest);
    }
    return values;
}

void Lowering::add(Step::Work work, const TensorFormat& result) {
    constexpr double kMostValues = 0x1p60;
    validateSize(result.shape.size(), "size");
    const Shape& shape = result.shape;
    if (static_cast<double>(shape.batch) * static_cast<double>(shape.channels) *
            static_cast<double>(shape.size().area()) >
        kMostValues)
        refuse("size", "a result of shape ", shape, " is beyond any memory");
    m_format = result;
    m_program.steps.push_back(
        {std::move(work), shape, sampledType(), m_program.formats.size() - 1});
    setLayout(result.layout);
}

void Lowering::add(Step::Work work, Size size) {
    add(std::move(work), {m_format.shape.withSize(size), m_format.type, m_format.layout});
}

void Lowering::addWarp(const Warp& warp) {
    // Checking needs only the input's type and shape.
    const float standIn = 0;
    validate({reinterpret_cast<const std::byte*>(&standIn), sampledType(), m_format.shape, {}},
             warp);
    add(warp, warp.outputSize);
}

void Lowering::crop(const Box& box, const Fill& fill) {
    const Move move{.origin = {box.x0, box.y0}, .fill = stored(fill)};
    if (box != Box::whole(size()))
        add(move, box.size());
}

void Lowering::changeValues(const ValueChange& change, NumberType type) {
    Shape shape = m_format.shape;
    shape.channels = std::ssize(change.channels);
    add(change, {shape, type, m_format.layout});
}

void Lowering::convertIncidentally(NumberType type, Finish finish) {
    ValueChange change = ValueChange::copying(channels());
    change.finish = finish;
    change.isIncidental = true;
    changeValues(change, type);
}

void Lowering::blend(Rounding rounding, const std::function<void()>& addSteps) {
    const NumberType type = m_format.type;
    if (!traitsOf(type).isInteger())
        rounding = Rounding::Round;
    if (rounding != Rounding::Round && isInteger(sampledType()))
        convertIncidentally(NumberType::F32, {});
    const std::size_t before = m_program.steps.size();
    addSteps();
    // OpenCV takes a tie to the even number.
    const Step* added = m_program.steps.size() > before ? &m_program.steps.back() : nullptr;
    const bool isOpenCv =
        added &&
        ((added->as<Warp>() && added->as<Warp>()->arithmetic == Arithmetic::OpenCv4) ||
         (added->as<Resample>() && added->as<Resample>()->named->library == Library::OpenCv));
    const Finish finish = Finish::to(type, rounding == Rounding::Truncate ? Finish::Kind::Truncate
                                           : isOpenCv                     ? Finish::Kind::HalfEven
                                                                          : Finish::Kind::HalfUp);
    if (rounding == Rounding::None)
        m_format.type = NumberType::F32;
    else if (!isInteger(sampledType()) && finish.kind != Finish::Kind::None)
        convertIncidentally(type, finish);
}

void Lowering::setLayout(Layout layout) {
    // A layout gains the axes that the shape has come to need.
    const bool isPlanar = layout == Layout::CHW || layout == Layout::NCHW;
    // Even a single tile is a batch.
    const auto slices = [](const Step& step) { return step.as<TileBatch>(); };
    if (m_format.shape.batch > 1 ||
        std::any_of(m_program.steps.begin(), m_program.steps.end(), slices))
        layout = isPlanar ? Layout::NCHW : Layout::NHWC;
    else if (layout == Layout::HW && channels() > 1)
        layout = Layout::HWC;
    m_format.layout = layout;
}

} // namespace warplens
