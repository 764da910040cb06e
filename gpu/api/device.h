// All that the library asks of CUDA. It is an interface so that the code above it is the same in a
// build without CUDA, and can be tested without a GPU.
#pragma once

#include "gpu/compare/verdict.h"
#include "gpu/core/operation.h"
#include "gpu/cuda/runtime/stream.h"

#include <memory>
#include <string>

namespace warplens::api {

using cuda::Stream;

/// In place of a device's number.
constexpr int kHost = -1;

/// What a thread had current. A device's number would not do: a thread that has no context counts
/// as being on GPU 0, and going back to that number would make a context there.
using Context = void*;

class Device {
public:
    Device() = default;
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    virtual ~Device() = default;

    /// Why no kernel can launch on the current GPU; empty if one can.
    virtual std::string problem() = 0;
    /// Whether the problem is that there is no GPU which this build and this process could use.
    /// Only then may work go to the CPU unasked: a GPU that is there and fails is an error.
    virtual bool isAbsent() = 0;
    /// The device whose memory that is, or kHost.
    virtual int holding(const void* address) = 0;
    /// The calling thread's.
    virtual int current() = 0;
    /// Makes it the current one, and returns what `leave` needs to undo that.
    virtual Context enter(int device) = 0;
    virtual void leave(Context before) noexcept = 0;

    virtual std::shared_ptr<std::byte> allocate(Index bytes) = 0;
    /// Queues a copy in any direction.
    virtual void copy(void* to, const void* from, Index bytes, Stream stream) = 0;
    virtual void wait(Stream stream) = 0;

    /// Queues the whole result.
    virtual void run(const TensorView& source, const Operation& operation,
                     const MutableTensorView& output, Stream stream) = 0;
    /// As cuda::compareResults.
    virtual Verdict diff(const TensorView& first, const TensorView& second,
                         std::optional<double> tolerance, float* heatmap, Stream stream) = 0;
};

/// The real one. In a build without CUDA it says so, and holds nothing.
Device& gpu();

/// Makes a device the current one for a while.
class DeviceScope {
public:
    DeviceScope(Device& gpu, int device) : m_gpu(gpu), m_before(gpu.enter(device)) {}
    DeviceScope(const DeviceScope&) = delete;
    DeviceScope& operator=(const DeviceScope&) = delete;
    ~DeviceScope() { m_gpu.leave(m_before); }

private:
    Device& m_gpu;
    Context m_before;
};

} // namespace warplens::api
