#include "gpu/cuda/resources.h"
#include "tests/gpu/runners.h"

namespace warplens::test {
namespace {

/// The buffer ends at the last value, so that compute-sanitizer sees any access past it.
template <class View>
View mirror(View view, cuda::DeviceBuffer& buffer) {
    const auto lead = reinterpret_cast<std::uintptr_t>(view.data) % 16;
    std::byte* copy = buffer.reserve(lead + view.spanBytes()) + lead;
    cuda::check(cudaMemcpy(copy, view.data, view.spanBytes(), cudaMemcpyHostToDevice), "upload");
    view.data = copy;
    return view;
}

} // namespace

cuda::Kernel runOnDevice(const TensorView& source, const Operation& operation, const Window& window,
                         const MutableTensorView& output, bool generalOnly) {
    cuda::DeviceBuffer sourceBuffer;
    cuda::DeviceBuffer gridBuffer;
    cuda::DeviceBuffer outputBuffer;
    Operation onDevice = operation;
    if (auto* sample = std::get_if<GridSample>(&onDevice))
        sample->grid = mirror(sample->grid, gridBuffer);
    const TensorView in = mirror(source, sourceBuffer);
    const MutableTensorView out = mirror(output, outputBuffer);

    cuda::Kernel kernel = cuda::Kernel::General;
    if (generalOnly)
        cuda::runGeneral(in, onDevice, window, out, nullptr);
    else
        kernel = cuda::run(in, onDevice, window, out, nullptr);
    cuda::check(cudaMemcpy(output.data, out.data, output.spanBytes(), cudaMemcpyDeviceToHost),
                "download");
    return kernel;
}

} // namespace warplens::test
