#include "app/explain/answer.h"

#include "app/document/stored_numbers.h"
#include "app/explain/description.h"

namespace warplens::explain {
namespace {

std::vector<double> oneIfAlike(std::vector<double> values) {
    if (std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) == values.end())
        values.resize(1);
    return values;
}

/// Without the last digits, which dividing and multiplying again leaves, and float32 drops.
double tidied(double value) {
    return toNumber(formatNumber(value, 9)).value();
}

Pipeline samplingStages(const Evidence& evidence, const Candidate& fit) {
    const Rounding rounding = evidence.hasIntegerSource() ? fit.rounding : Rounding::Round;
    const Fill fill = rounding == Rounding::None && !fit.fill.empty()
                          ? oneIfAlike(fit.fill)
                          : storableFill(evidence, fit.fill);
    return fit.sampling.stages(evidence.outputSize, fill, rounding);
}

/// Whether its bars hold what the source's type cannot, so that they were added last.
bool padsLast(const Evidence& evidence, const Candidate& fit) {
    const PlacedResize* resize = fit.sampling.resize();
    return resize && !resize->padsSource() && evidence.hasIntegerSource() &&
           fit.rounding != Rounding::None &&
           std::any_of(fit.fill.begin(), fit.fill.end(), [&](double value) {
               return value != std::clamp(std::round(value), 0.0, evidence.ceiling());
           });
}

Pipeline unplacedStages(const Candidate& fit) {
    PlacedResize resize = *fit.sampling.resize();
    resize.to = Box::whole(resize.to.size());
    return resize.stages(resize.to.size(), {0}, fit.rounding);
}

bool movesNothing(const Evidence& evidence, const Sampling& sampling) {
    return evidence.source.size() == evidence.outputSize && sampling.matrix() == Affine{} &&
           sampling.filter() <= Filter::Bicubic;
}

/// In the form that people write: first to 0 to 1, if the gain is that small.
stage::Normalize normalizeOf(const Evidence& evidence, const ValueMap& values) {
    const double top = evidence.hasIntegerSource() ? evidence.ceiling() : 255;
    const double divide = std::abs(values.gain.front()) * top < 20 ? top : 1;
    stage::Normalize normalize{{divide}, {}, {}};
    for (std::size_t channel = 0; channel < values.gain.size(); ++channel) {
        const double deviation = 1 / (values.gain[channel] * divide);
        normalize.deviation.push_back(tidied(deviation));
        normalize.mean.push_back(tidied(-values.bias[channel] * deviation));
    }
    return {normalize.divide, oneIfAlike(normalize.mean), oneIfAlike(normalize.deviation)};
}

} // namespace

Fill storableFill(const Evidence& evidence, Fill fill) {
    for (double& value : fill)
        value = evidence.hasIntegerSource() ? std::clamp(value, 0.0, evidence.ceiling()) : value;
    return fill.empty() ? Fill{0} : oneIfAlike(fill);
}

Answer answerOf(const Evidence& evidence, const Candidate& fit, const Pipeline& front) {
    const Pipeline sampling = !front.empty() && movesNothing(evidence, fit.sampling) ? Pipeline{}
                              : padsLast(evidence, fit) ? unplacedStages(fit)
                                                        : samplingStages(evidence, fit);
    Pipeline pipeline =
        evidence.late && fit.rounding == Rounding::Round ? sampling + front : front + sampling;
    ValueMap values = fit.values;
    if (values.reversed)
        pipeline.push_back({stage::Channels{}});
    const Quantising quantising = values.quantising.value_or(Quantising{});
    for (std::size_t channel = 0; channel < values.gain.size(); ++channel) {
        values.gain[channel] *= quantising.scale;
        values.bias[channel] = (values.bias[channel] - quantising.zero) * quantising.scale;
    }
    if (const stage::Normalize normalize = normalizeOf(evidence, values);
        normalize != stage::Normalize{})
        pipeline.push_back({normalize});
    if (values.quantising)
        pipeline.push_back({stage::Cast{.type = pixelTypeOf(evidence.theirType),
                                        .scale = quantising.scale,
                                        .zero = quantising.zero}});
    if (padsLast(evidence, fit)) {
        Fill fill = fillInOutputOrder(fit);
        for (std::size_t channel = 0; channel < fill.size(); ++channel) {
            const double value =
                fit.values.gain[channel] * fill[channel] + fit.values.bias[channel];
            fill[channel] = std::round(value * 1e5) / 1e5 + 0.0;
        }
        const Box& to = fit.sampling.resize()->to;
        pipeline.push_back(
            placing(to.size(), {to.x0, to.y0}, evidence.outputSize, oneIfAlike(fill)));
    }
    return {pipeline, fit.sampling.mapping(), fillInOutputOrder(fit), fit.values.gain,
            fit.values.bias};
}

void fitToFiles(Answer& answer, const Question& question) {
    Pipeline& pipeline = answer.pipeline;
    const Image& output = *question.output;
    const TensorFormat made = lower(pipeline, factsOf(*question.source)).output();
    stage::Cast cast;
    if (const PixelType type = pixelTypeOf(numberTypeOf(output.storedType));
        numberTypeOf(type) != made.type && numberTypeOf(output.storedType) != made.type)
        cast.type = type;
    if (output.layout != made.layout &&
        (output.layout != Layout::HW || made.shape.batch * made.shape.channels == 1))
        cast.layout = output.layout;
    if (stage::Cast* last = pipeline.back().as<stage::Cast>(); last && !cast.type)
        last->layout = cast.layout;
    else if (cast != stage::Cast{})
        pipeline.push_back({cast});
}

void loadAnswer(Document& document, const Answer& answer, const InputFile& output) {
    document.pipeline = answer.pipeline;
    document.tolerance.reset();
    document.sides = {Side{document.sides[0].backend}, Side{document.sides[1].backend, {}, output}};
}

} // namespace warplens::explain
