// All that the library asks of CUDA. It is an interface so that the code above it is the same in a
// build without CUDA, and can be tested without a GPU.
#pragma once

#include "gpu/compare/diff.h"
#include "gpu/cuda/cuda.h"

#include <memory>
#include <string>

namespace warplens::api {

using cuda::Stream;

/// In place of a device's number.
constexpr int kHost = -1;

class Device {
public:
    Device() = default;
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    virtual ~Device() = default;

    /// Why there is no GPU to use; empty if there is one.
    virtual std::string problem() = 0;
    /// The device whose memory that is, or kHost.
    virtual int holding(const void* address) = 0;
    /// The calling thread's.
    virtual int current() = 0;
    virtual void makeCurrent(int device) = 0;

    virtual std::shared_ptr<std::byte> allocate(Index bytes) = 0;
    /// Queues a copy in any direction.
    virtual void copy(void* to, const void* from, Index bytes, Stream stream) = 0;
    virtual void wait(Stream stream) = 0;

    /// Queues the whole result.
    virtual void run(const TensorView& source, const Operation& operation,
                     const MutableTensorView& output, Stream stream) = 0;
    /// As cuda::DeviceDiff, and waits for it.
    virtual DiffStatistics diff(const TensorView& first, const TensorView& second, double tolerance,
                                float* heatmap, Stream stream) = 0;
};

/// The real one. In a build without CUDA it says so, and holds nothing.
Device& gpu();

/// Makes a device the current one for a while.
class DeviceScope {
public:
    DeviceScope(Device& gpu, int device) : m_gpu(gpu) {
        if (const int before = gpu.current(); before != device) {
            gpu.makeCurrent(device);
            m_before = before;
        }
    }
    DeviceScope(const DeviceScope&) = delete;
    DeviceScope& operator=(const DeviceScope&) = delete;
    ~DeviceScope() {
        try {
            if (m_before != kHost)
                m_gpu.makeCurrent(m_before);
        } catch (...) { // the caller's next CUDA call meets the same fault
        }
    }

private:
    Device& m_gpu;
    int m_before = kHost;
};

} // namespace warplens::api
