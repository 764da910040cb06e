#include "gpu/api/dispatch.h"

#include "gpu/core/validate.h"

#include <algorithm>

namespace warplens::api {
namespace {

/// The strides of the axes that have more than one value, with their lengths, smallest first.
std::vector<std::pair<Index, Index>> axesOf(const TensorView& view) {
    std::vector<std::pair<Index, Index>> axes{{view.strides.batch, view.shape.batch},
                                              {view.strides.channel, view.shape.channels},
                                              {view.strides.row, view.shape.height},
                                              {view.strides.column, view.shape.width}};
    std::erase_if(axes, [](const auto& axis) { return axis.second == 1; });
    std::sort(axes.begin(), axes.end());
    return axes;
}

bool hasGaps(const TensorView& view) {
    return view.spanBytes() != view.shape.values() * bytesPerValue(view.type);
}

void requireOwnMemory(const TensorView& output, std::initializer_list<TensorView> inputs) {
    Index reach = 1;
    for (const auto& [stride, length] : axesOf(output)) {
        if (stride < reach)
            refuse("output", "its strides put several values in one place");
        reach += stride * (length - 1);
    }
    const auto start = [](const TensorView& view) {
        return reinterpret_cast<std::intptr_t>(view.data);
    };
    for (const TensorView& input : inputs) {
        if (start(input) < start(output) + output.spanBytes() &&
            start(output) < start(input) + input.spanBytes())
            refuse("output",
                   "it overlaps an input or lies between its rows; give it memory of its own");
    }
}

void requireHeatmapFits(const std::optional<Array>& heatmap, Size size) {
    if (heatmap && (heatmap->view.type != PixelType::F32 || hasGaps(heatmap->view) ||
                    heatmap->view.shape != Shape{1, 1}.withSize(size) ||
                    (size.width > 1 && heatmap->view.strides.column != 1)))
        refuse("out", "the heatmap must be contiguous float32, ", size.height, " by ", size.width);
}

/// The one device that the arrays are on, or kHost.
int deviceAmong(std::initializer_list<int> devices) {
    const int found = std::max(devices);
    for (const int device : devices) {
        if (device != kHost && device != found)
            refuse("device", "the tensors are on GPUs ", device, " and ", found,
                   "; move them to one");
    }
    return found;
}

/// Brings arrays to where the work runs, and keeps the copies until it is done.
class Staging {
public:
    Staging(const Target& target, int dataDevice)
        : m_target(target), m_kind(target.backend.value_or(
                                dataDevice == kHost ? fastestOnHost() : BackendKind::Cuda)) {
        if (dataDevice != kHost || onDevice())
            m_scope.emplace(target.device,
                            dataDevice == kHost ? requireCurrentDevice(target.device) : dataDevice);
    }

    [[nodiscard]] BackendKind kind() const { return m_kind; }
    [[nodiscard]] bool onDevice() const { return m_kind == BackendKind::Cuda; }
    [[nodiscard]] bool isInPlace(int device) const { return onDevice() == (device != kHost); }

    TensorView input(const TensorView& view, int device) {
        if (isInPlace(device))
            return view;
        TensorView copy = view;
        // A small crop of a large image would otherwise bring all that lies between its rows.
        if (device == kHost &&
            view.spanBytes() > 2 * view.shape.values() * bytesPerValue(view.type)) {
            m_target.device.wait(m_target.stream);
            const Tensor packed = Tensor::copyOf(view, view.packing());
            m_copies.emplace_back(packed.owner());
            copy = packed.view();
        }
        std::byte* memory = allocate(copy.spanBytes());
        m_target.device.copy(memory, copy.data, copy.spanBytes(), m_target.stream);
        copy.data = memory;
        return copy;
    }

    MutableTensorView output(const Array& array) {
        MutableTensorView view = array.view;
        if (isInPlace(array.device))
            return view;
        if (hasGaps(view) && array.device != kHost)
            refuse("output", "a CPU backend cannot fill a device tensor with gaps in it");
        if (hasGaps(view))
            view.strides = Strides::packed(view.shape, view.packing());
        view.data = allocate(view.spanBytes());
        return view;
    }

    /// Before the host reads anything: the stream may still be writing it.
    void waitForInputs() {
        if (!onDevice() && m_scope)
            m_target.device.wait(m_target.stream);
    }

    void deliver(const TensorView& result, const Array& array) {
        // The gaps are the caller's, and stay untouched.
        Tensor packed = !isInPlace(array.device) && hasGaps(array.view)
                            ? Tensor(result.type, result.shape, result.packing(), "output")
                            : Tensor();
        if (!isInPlace(array.device))
            m_target.device.copy(packed.empty() ? array.view.data : packed.mutableView().data,
                                 result.data, result.spanBytes(), m_target.stream);
        if (!m_copies.empty())
            m_target.device.wait(m_target.stream);
        if (!packed.empty())
            copyValues(packed.view(), array.view);
    }

private:
    std::byte* allocate(Index bytes) {
        if (onDevice())
            return static_cast<std::byte*>(
                m_copies.emplace_back(m_target.device.allocate(bytes)).get());
        const Tensor memory(PixelType::U8, {1, 1, 1, bytes}, Packing::Planar);
        return static_cast<std::byte*>(m_copies.emplace_back(memory.owner()).get());
    }

    const Target& m_target;
    BackendKind m_kind;
    std::optional<DeviceScope> m_scope;
    std::vector<std::shared_ptr<void>> m_copies;
};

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
