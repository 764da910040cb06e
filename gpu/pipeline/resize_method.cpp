#include "gpu/pipeline/resize_method.h"

#include "gpu/core/validate.h"

#include <algorithm>

namespace warplens {
namespace {

bool isOnnx(const ResizeSpec* spec) {
    return spec && spec->library == Library::Onnx;
}

bool hasFilter(const ResizeSpec* spec, Filter filter) {
    return isOnnx(spec) && spec->filter == filter;
}

bool blursFirst(const ResizeSpec* spec) {
    return spec && spec->library == Library::Skimage;
}

void validateSigma(const std::vector<double>& sigma) {
    constexpr double kMostSigma = 1000;
    const auto isSound = [](double one) { return one >= 0 && one <= kMostSigma; };
    if (sigma.empty() || sigma.size() > 2 || !std::all_of(sigma.begin(), sigma.end(), isSound))
        refuse("sigma", "it takes one number from 0 to ", kMostSigma, ", or two for x and y");
}

bool multipliesAlpha(const ResizeSpec* spec) {
    return spec && spec->library == Library::Pillow && spec->filter != Filter::Nearest;
}

} // namespace

Settings ResizeMethod::settings(std::string_view otherName) {
    std::vector<std::string> names = resizeNames();
    if (!otherName.empty())
        names.emplace_back(otherName);
    const auto readLike = [this, names](std::string_view text) {
        if (std::find(names.begin(), names.end(), plainWord(text)) == names.end())
            refuseChoice(text, names, "like");
        setLike(plainWord(text));
    };
    const ResizeSpec* spec = findResize(like);
    return {{"like", "The library whose resize this is, with its coordinates and its rounding",
             [this] { return like; }, readLike, names},
            setting("coordinates", options.coordinates, "ONNX's coordinate_transformation_mode")
                .onlyIf(isOnnx(spec), "ONNX's resizes"),
            setting("nearest", options.nearest, "ONNX's nearest_mode")
                .onlyIf(hasFilter(spec, Filter::Nearest), "onnx-nearest"),
            setting("a", options.cubicCoefficient,
                    "ONNX's cubic_coeff_a: PyTorch has -0.75, and TensorFlow -0.5")
                .onlyIf(hasFilter(spec, Filter::Bicubic), "onnx-cubic"),
            setting("antialias", options.antialiases, "Widen the filter by the shrink")
                .onlyIf(isOnnx(spec) && !hasFilter(spec, Filter::Nearest),
                        "onnx-linear and onnx-cubic"),
            setting("sigma", options.sigma,
                    "Of the Gaussian, in input pixels: one number, or x and y. By default it is "
                    "(shrink − 1) / 2.")
                .onlyIf(blursFirst(spec), "skimage-linear"),
            setting("alpha", alpha,
                    "Of two or four 8-bit channels: Pillow multiplies the others by the last while "
                    "it resizes. Choose plain if that is not alpha.")
                .onlyIf(multipliesAlpha(spec), "Pillow's filters"),
            roundingSetting(rounding)};
}

void ResizeMethod::setLike(std::string_view name) {
    like = name;
    const ResizeSpec* spec = findResize(like);
    ResizeOptions kept;
    kept.coordinates = isOnnx(spec) ? options.coordinates : kept.coordinates;
    kept.nearest = hasFilter(spec, Filter::Nearest) ? options.nearest : kept.nearest;
    kept.cubicCoefficient =
        hasFilter(spec, Filter::Bicubic) ? options.cubicCoefficient : kept.cubicCoefficient;
    kept.antialiases = options.antialiases && isOnnx(spec) && !hasFilter(spec, Filter::Nearest);
    kept.sigma = blursFirst(spec) ? options.sigma : kept.sigma;
    options = kept;
    alpha = multipliesAlpha(spec) ? alpha : AlphaUse::Multiplied;
}

void ResizeMethod::addResize(Lowering& lowering, Size to, std::optional<Point> factor) const {
    const ResizeSpec& spec = resizeNamed(like);
    validateSize(to, "size");
    if (options.sigma)
        validateSigma(*options.sigma);
    // PyTorch alone still filters when a scale leaves the size as it is.
    if (to == lowering.size() && !options.sigma &&
        (!factor || *factor == Point{1, 1} || spec.library != Library::Torch))
        return;
    const bool weighsByAlpha = multipliesAlpha(&spec) && alpha == AlphaUse::Multiplied &&
                               lowering.input().type == NumberType::U8 &&
                               (lowering.channels() == 2 || lowering.channels() == 4);
    const auto mixAlpha = [&](ChannelMix mix) {
        ValueChange change = ValueChange::copying(lowering.channels());
        change.mix = mix;
        if (weighsByAlpha)
            lowering.changeValues(change, NumberType::U8);
    };
    mixAlpha(ChannelMix::MultiplyAlpha);
    lowering.add(
        Resample::of(spec, options, lowering.sampledType(), lowering.input().shape, to, factor),
        to);
    mixAlpha(ChannelMix::DivideAlpha);
}

} // namespace warplens
