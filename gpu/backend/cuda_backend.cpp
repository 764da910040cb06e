#include "gpu/backend/cuda_backend.h"

#include "gpu/backend/device_sources.h"
#include "gpu/core/validate.h"
#include "gpu/cuda/dispatch/cuda.h"
#include "gpu/cuda/dispatch/device_plan.h"
#include "gpu/cuda/runtime/availability.h"

#include <limits>

namespace warplens {
namespace {

using cuda::check;

/// Pinning more than this costs more than it saves.
constexpr Index kMaxBandBytes = 64 << 20;

/// Packed pixels on the device, and the pinned memory that they travel through.
struct Transit {
    cuda::DeviceBuffer deviceMemory;
    cuda::PinnedBuffer hostMemory;
    MutableTensorView onDevice;
    MutableTensorView onHost;

    void prepare(const TensorView& like, Packing packing) {
        onDevice = onHost = MutableTensorView::packed(nullptr, like.type, like.shape, packing);
        onDevice.data = deviceMemory.reserve(onDevice.spanBytes());
        onHost.data = hostMemory.reserve(onHost.spanBytes());
    }
};

class CudaBackend final : public Backend {
public:
    explicit CudaBackend(Index mostBytes)
        : m_bandBytes(std::min(kMaxBandBytes, std::min(mostBytes, cuda::freeDeviceBytes()) / 8)),
          m_sources(mostBytes - 2 * m_bandBytes, 3 * m_bandBytes) {}

    [[nodiscard]] BackendKind kind() const override { return BackendKind::Cuda; }
    [[nodiscard]] std::string device() const override { return m_name; }

    Timing run(const Tensor& source, const Operation& operation, const Region& region,
               const MutableTensorView& output) override {
        validate(source.view(), operation, region, output);
        const DeviceSources::Placed placed = m_sources.place(source, stream());

        Index pixelBytes = output.shape.batch * output.shape.channels * bytesPerValue(output.type);
        if (const auto* sample = std::get_if<GridSample>(&operation))
            pixelBytes = std::max(pixelBytes, sample->grid.shape.batch * 2 * Index{sizeof(float)});
        const Index pixels = std::max<Index>(m_bandBytes / pixelBytes, 1);
        const Size band{std::min(pixels, region.width), std::max<Index>(pixels / region.width, 1)};

        Timing timing;
        for (Index row = 0; row < region.height; row += band.height) {
            for (Index column = 0; column < region.width; column += band.width) {
                const Index width = std::min(band.width, region.width - column);
                const Index height = std::min(band.height, region.height - row);
                timing.add(
                    runBand(placed.view, operation,
                            {region.pixelX(column), region.pixelY(row), width, height, region.step},
                            output.crop({column, row, width, height})));
            }
        }
        timing.sourceUploadMs = placed.uploadMs;
        return timing;
    }

    Timing runPasses(const Tensor& input, std::span<const Pass> passes,
                     const MutableTensorView& output) override {
        // One operation can go in bands, and so need not fit in the device's memory.
        if (const auto* operation = std::get_if<Operation>(&passes.front().work);
            operation && passes.front().standsAlone)
            return run(input, *operation, passes.front().region, output);
        const DeviceSources::Placed placed = m_sources.place(input, stream());
        m_output.prepare(output, output.packing());
        cuda::DevicePlan plan(fuse(placed.view, passes, Loading::ByPixel));
        m_uploadStart.record(stream());
        plan.upload(m_tables, stream());
        m_kernelStart.record(stream());
        plan.run({placed.view}, {}, m_output.onDevice, stream());
        Timing timing = download(output);
        timing.sourceUploadMs = placed.uploadMs;
        timing.gridUploadMs = m_kernelStart.millisecondsSince(m_uploadStart);
        return timing;
    }

private:
    [[nodiscard]] cudaStream_t stream() const { return m_stream.get(); }

    Timing runBand(const TensorView& source, const Operation& operation, const Region& region,
                   const MutableTensorView& output) {
        m_output.prepare(output, output.packing());
        const auto* sample = std::get_if<GridSample>(&operation);
        const Operation onDevice =
            sample ? GridSample{uploadGrid(sample->grid.crop(region)), sample->options} : operation;

        m_kernelStart.record(stream());
        cuda::run(source, onDevice, sample ? Region::whole(region.size()) : region,
                  m_output.onDevice, stream());
        Timing timing = download(output);
        timing.gridUploadMs = sample ? m_kernelStart.millisecondsSince(m_uploadStart) : 0;
        return timing;
    }

    /// Waits for the kernels that were queued since `m_kernelStart`.
    Timing download(const MutableTensorView& output) {
        m_kernelEnd.record(stream());
        check(cudaMemcpyAsync(m_output.onHost.data, m_output.onDevice.data,
                              m_output.onHost.spanBytes(), cudaMemcpyDeviceToHost, stream()),
              "download the result");
        m_downloadEnd.record(stream());
        m_downloadEnd.wait();
        copyValues(m_output.onHost, output);

        return {0, 0, m_kernelEnd.millisecondsSince(m_kernelStart),
                m_downloadEnd.millisecondsSince(m_kernelEnd)};
    }

    TensorView uploadGrid(const TensorView& grid) {
        m_grid.prepare(grid, Packing::Interleaved);
        copyValues(grid, m_grid.onHost);
        m_uploadStart.record(stream());
        check(cudaMemcpyAsync(m_grid.onDevice.data, m_grid.onHost.data, m_grid.onHost.spanBytes(),
                              cudaMemcpyHostToDevice, stream()),
              "upload the grid");
        return m_grid.onDevice;
    }

    // First, so that a machine without a GPU is explained before anything else fails.
    std::string m_name = cuda::usableDeviceName();
    Index m_bandBytes;
    DeviceSources m_sources;
    cuda::OwnedStream m_stream = cuda::makeStream();
    cuda::Event m_uploadStart;
    cuda::Event m_kernelStart;
    cuda::Event m_kernelEnd;
    cuda::Event m_downloadEnd;
    Transit m_grid;
    Transit m_output;
    cuda::DeviceBuffer m_tables;
};

} // namespace

std::unique_ptr<Backend> makeCudaBackend() {
    return makeCudaBackend(std::numeric_limits<Index>::max());
}

std::unique_ptr<Backend> makeCudaBackend(Index mostDeviceBytes) {
    return std::make_unique<CudaBackend>(mostDeviceBytes);
}

} // namespace warplens
