#include "gpu/backend/cuda_backend.h"

#include "gpu/core/validate.h"
#include "gpu/cuda/cuda.h"
#include "gpu/cuda/resources.h"

#include <list>

namespace warplens {
namespace {

using cuda::check;

/// Pinning more than this costs more than it saves on one transfer.
constexpr Index kMaxStagedBytes = 64 << 20;
constexpr int kOldestComputeCapability = 75;

std::string usableDeviceName() {
    int driverVersion = 0;
    // Without a driver the runtime blames the driver's version, which would mislead.
    if (cudaDriverGetVersion(&driverVersion) != cudaSuccess || driverVersion == 0)
        throw Error(ErrorKind::Device, "no NVIDIA driver is installed");
    int device = 0;
    const cudaError_t status = cudaGetDevice(&device);
    if (status == cudaErrorNoDevice)
        throw Error(ErrorKind::Device, "no NVIDIA GPU was found");
    if (status == cudaErrorInsufficientDriver)
        throw Error(ErrorKind::Device,
                    concat("the NVIDIA driver supports CUDA ", driverVersion / 1000,
                           ", and this build needs CUDA ", CUDART_VERSION / 1000));
    check(status, "start");
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device), "describe itself");
    if (properties.major * 10 + properties.minor < kOldestComputeCapability)
        throw Error(ErrorKind::Device,
                    concat(properties.name, " has compute capability ", properties.major, '.',
                           properties.minor, ", and 7.5 is the oldest supported"));
    return properties.name;
}

MutableTensorView packedView(std::byte* data, const TensorView& like, Packing packing) {
    return {data, like.type, like.shape, Strides::packed(like.shape, packing)};
}

Index packedBytes(const TensorView& view) {
    return view.shape.values() * bytesPerValue(view.type);
}

class CudaBackend final : public Backend {
public:
    [[nodiscard]] BackendKind kind() const override { return BackendKind::Cuda; }
    [[nodiscard]] std::string device() const override { return m_name; }

    Timing run(const Tensor& source, const Operation& operation, const Window& window,
               const MutableTensorView& output) override {
        validate(source.view(), operation, window, output);
        const Resident& resident = makeResident(source);
        TensorView deviceSource = source.view();
        deviceSource.data = resident.buffer.data() + (source.view().data - source.whole().data);

        const Index bytes = packedBytes(output);
        const MutableTensorView deviceOutput =
            packedView(m_output.reserve(bytes), output, output.packing());
        const bool direct = bytes > kMaxStagedBytes && output.strides == deviceOutput.strides;
        std::byte* landing = direct ? output.data : m_outputStaging.reserve(bytes);

        const auto* sample = std::get_if<GridSample>(&operation);
        const Operation onDevice =
            sample ? GridSample{uploadGrid(sample->grid.crop(window)), sample->options} : operation;

        m_kernelStart.record(stream());
        cuda::run(deviceSource, onDevice, sample ? Window::whole(window.size()) : window,
                  deviceOutput, stream());
        m_kernelEnd.record(stream());
        check(cudaMemcpyAsync(landing, deviceOutput.data, bytes, cudaMemcpyDeviceToHost, stream()),
              "download the result");
        m_transferEnd.record(stream());
        check(cudaStreamSynchronize(stream()), "finish its work");
        if (!direct)
            copyValues(packedView(landing, output, output.packing()), output);

        return {resident.uploadMs, sample ? m_kernelStart.millisecondsSince(m_transferStart) : 0,
                m_kernelEnd.millisecondsSince(m_kernelStart),
                m_transferEnd.millisecondsSince(m_kernelEnd)};
    }

private:
    struct Resident {
        std::weak_ptr<void> owner;
        cuda::DeviceBuffer buffer{};
        double uploadMs = 0;
    };

    [[nodiscard]] cudaStream_t stream() const { return m_stream.get(); }

    /// More than one can be resident: an export may still be working on the previous file.
    const Resident& makeResident(const Tensor& source) {
        m_residents.remove_if([](const Resident& resident) { return resident.owner.expired(); });
        for (const Resident& resident : m_residents) {
            if (resident.owner.lock() == source.owner())
                return resident;
        }
        Resident fresh{source.owner()};
        const Index bytes = source.whole().spanBytes();
        fresh.buffer.reserve(bytes);
        upload(fresh.buffer.data(), source.whole().data, bytes);
        m_transferEnd.record(stream());
        check(cudaStreamSynchronize(stream()), "upload the source");
        fresh.uploadMs = m_transferEnd.millisecondsSince(m_transferStart);
        return m_residents.emplace_back(std::move(fresh));
    }

    TensorView uploadGrid(const TensorView& grid) {
        const Index bytes = packedBytes(grid);
        copyValues(grid, packedView(m_gridStaging.reserve(bytes), grid, Packing::Interleaved));
        upload(m_grid.reserve(bytes), m_gridStaging.data(), bytes);
        return packedView(m_grid.data(), grid, Packing::Interleaved);
    }

    void upload(std::byte* to, const std::byte* from, Index bytes) {
        m_transferStart.record(stream());
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream()), "upload data");
    }

    // First, so that a machine without a GPU is explained before anything else fails.
    std::string m_name = usableDeviceName();
    cuda::OwnedStream m_stream = cuda::makeStream();
    cuda::Event m_transferStart;
    cuda::Event m_transferEnd;
    cuda::Event m_kernelStart;
    cuda::Event m_kernelEnd;
    std::list<Resident> m_residents;
    cuda::DeviceBuffer m_grid;
    cuda::DeviceBuffer m_output;
    cuda::PinnedBuffer m_gridStaging;
    cuda::PinnedBuffer m_outputStaging;
};

} // namespace

std::unique_ptr<Backend> makeCudaBackend() {
    return std::make_unique<CudaBackend>();
}

} // namespace warplens
