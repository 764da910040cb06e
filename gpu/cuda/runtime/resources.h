// Owners of CUDA resources.
#pragma once

#include "gpu/cuda/runtime/check.h"

#include <cstddef>
#include <memory>

namespace warplens::cuda {

/// Grows and never shrinks, so that steady work allocates nothing.
template <cudaError_t (*Allocate)(void**, std::size_t), cudaError_t (*Free)(void*)>
class Buffer {
public:
    /// Growing discards the contents.
    std::byte* reserve(std::size_t bytes) {
        if (bytes > m_capacity) {
            m_bytes.reset();
            m_capacity = 0;
            void* fresh = nullptr;
            check(Allocate(&fresh, bytes), "allocate memory");
            m_bytes.reset(fresh);
            m_capacity = bytes;
        }
        return data();
    }

    [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(m_bytes.get()); }

private:
    std::unique_ptr<void, cudaError_t (*)(void*)> m_bytes{nullptr, Free};
    std::size_t m_capacity = 0;
};

using DeviceBuffer = Buffer<cudaMalloc, cudaFree>;
using PinnedBuffer = Buffer<cudaMallocHost, cudaFreeHost>;

inline std::ptrdiff_t freeDeviceBytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "report its memory");
    return static_cast<std::ptrdiff_t>(free);
}

/// While a graph is being captured, CUDA refuses to allocate or to wait. This lifts that for work
/// that is done once, and is no part of the graph.
class OutsideCapture {
public:
    OutsideCapture() { cudaThreadExchangeStreamCaptureMode(&m_mode); }
    OutsideCapture(const OutsideCapture&) = delete;
    OutsideCapture& operator=(const OutsideCapture&) = delete;
    ~OutsideCapture() { cudaThreadExchangeStreamCaptureMode(&m_mode); }

private:
    cudaStreamCaptureMode m_mode = cudaStreamCaptureModeRelaxed;
};

using OwnedStream = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;

inline OwnedStream makeStream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    return {stream, cudaStreamDestroy};
}

class Event {
public:
    Event() {
        cudaEvent_t event = nullptr;
        check(cudaEventCreate(&event), "create an event");
        m_event.reset(event);
    }

    void record(cudaStream_t stream) {
        check(cudaEventRecord(m_event.get(), stream), "record an event");
    }

    void wait() const { check(cudaEventSynchronize(m_event.get()), "finish its work"); }

    /// Work that is queued on `stream` from now on starts only after this event.
    void holdBack(cudaStream_t stream) const {
        check(cudaStreamWaitEvent(stream, m_event.get()), "order its work");
    }

    /// Both events must have happened.
    [[nodiscard]] double millisecondsSince(const Event& start) const {
        float elapsed = 0;
        check(cudaEventElapsedTime(&elapsed, start.m_event.get(), m_event.get()), "time its work");
        return elapsed;
    }

private:
    std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> m_event{nullptr, cudaEventDestroy};
};

} // namespace warplens::cuda
