#include "gpu/api/dispatch.h"

#include "gpu/api/staging.h"
#include "gpu/core/validate.h"

#include <algorithm>

namespace warplens::api {
namespace {

void requireHeatmapFits(const std::optional<Array>& heatmap, Size size) {
    if (heatmap && (heatmap->view.type != PixelType::F32 || hasGaps(heatmap->view) ||
                    heatmap->view.shape != Shape{1, 1}.withSize(size) ||
                    (size.width > 1 && heatmap->view.strides.column != 1)))
        refuse("out", "the heatmap must be contiguous float32, ", size.height, " by ", size.width);
}

} // namespace

BackendKind fastestOnHost() {
#ifdef WARPLENS_WITH_HIGHWAY
    return BackendKind::Cpu;
#else
    return BackendKind::Reference;
#endif
}

int requireCurrentDevice(Device& device) {
    if (const std::string problem = device.problem(); !problem.empty())
        throw Error(ErrorKind::Device, problem);
    return device.current();
}

void requireAddressable(const Shape& shape, const std::string& field) {
    validateShape(shape, field);
    if (static_cast<double>(shape.batch) * static_cast<double>(shape.channels) *
            static_cast<double>(shape.size().area()) >
        0x1p56)
        refuse(field, "the shape ", shape, " is larger than any memory");
}

void run(const Array& source, Operation operation, int gridDevice, const Array& output,
         const Target& target) {
    auto* sample = std::get_if<GridSample>(&operation);
    validate(source.view, operation);
    const Region whole = Region::whole(outputShape(source.view.shape, operation).size());
    validate(source.view, operation, whole, output.view);
    requireOwnMemory(output.view, {source.view});
    if (sample)
        requireOwnMemory(output.view, {sample->grid});

    Staging staging(target, deviceAmong({source.device, gridDevice, output.device}));
    const MutableTensorView result = staging.output(output);
    const TensorView input = staging.input(source.view, source.device);
    if (sample)
        sample->grid = staging.input(sample->grid, gridDevice);
    staging.waitForInputs();
    if (staging.onDevice())
        target.device.run(input, operation, result, target.stream);
    else
        hostFunctionOf(staging.kind())(input, operation, whole, result);
    staging.deliver(result, output);
}

Verdict compare(const Array& first, const Array& second, std::optional<double> tolerance,
                const std::optional<Array>& heatmap, const Target& target) {
    validateView(first.view, "a");
    validateView(second.view, "b");
    requireSameShape(first.view.shape, second.view.shape);
    requireHeatmapFits(heatmap, first.view.size());
    if (heatmap)
        requireOwnMemory(heatmap->view, {first.view, second.view});

    Staging staging(target,
                    deviceAmong({first.device, second.device, heatmap ? heatmap->device : kHost}));
    const MutableTensorView map = heatmap ? staging.output(*heatmap) : MutableTensorView{};
    const TensorView a = staging.input(first.view, first.device);
    const TensorView b = staging.input(second.view, second.device);
    staging.waitForInputs();
    Verdict verdict =
        staging.onDevice()
            ? target.device.diff(a, b, tolerance, map.values<float>(), target.stream)
            : compareOnHost(a, b, tolerance, heatmap ? std::optional(Array{map}) : std::nullopt);
    if (heatmap)
        staging.deliver(map, *heatmap);
    return verdict;
}

Verdict compareOnHost(const NumberView& first, const NumberView& second,
                      std::optional<double> tolerance, const std::optional<Array>& heatmap) {
    requireHeatmapFits(heatmap, first.shape.size());
    return compareResults(
        first, second, {first.type, second.type}, tolerance, [&](const ErrorMap& band) {
            if (heatmap)
                std::transform(band.cells.begin(), band.cells.end(),
                               heatmap->view.values<float>() + band.region.y * band.region.width,
                               [](const ErrorCell& cell) { return cell.asNumber(); });
        });
}

TileBatch Slicing::batchFor(Size image) const {
    validateSize(image, "source");
    return {planSlices(image, manual ? *manual : automaticTileParameters(image), order, true),
            fill};
}

} // namespace warplens::api
