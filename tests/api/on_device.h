#pragma once

#include <cuda_runtime_api.h>
#include <gmock/gmock.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

/// A caller with a CUDA runtime and a stream of its own.
class OnDevice : public testing::Test {
protected:
    void SetUp() override {
        if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess)
            GTEST_SKIP() << "there is no GPU";
    }

    void TearDown() override {
        if (!stream)
            return;
        release();
        EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
        EXPECT_EQ(cudaGetLastError(), cudaSuccess);
        for (void* memory : m_memory)
            cudaFree(memory);
        cudaStreamDestroy(stream);
    }

    template <class T>
    T* uploaded(const std::vector<T>& values) {
        void* memory = nullptr;
        EXPECT_EQ(cudaMalloc(&memory, values.size() * sizeof(T)), cudaSuccess);
        cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
        cudaDeviceSynchronize();
        m_memory.push_back(memory);
        return static_cast<T*>(memory);
    }

    template <class T>
    std::vector<T> downloaded(const T* memory, std::size_t count) {
        std::vector<T> values(count);
        cudaMemcpyAsync(values.data(), memory, count * sizeof(T), cudaMemcpyDeviceToHost, stream);
        EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
        return values;
    }

    /// Keeps the stream busy until `release`, or for five seconds.
    void hold() {
        m_held = true;
        const auto spin = [](void* held) {
            for (int i = 0; i < 5000 && *static_cast<std::atomic<bool>*>(held); ++i)
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
        };
        cudaLaunchHostFunc(stream, spin, &m_held);
    }
    /// Returns whether the stream was still held, and so whether nothing has waited for it.
    bool release() {
        const bool busy = cudaStreamQuery(stream) == cudaErrorNotReady;
        m_held = false;
        return busy;
    }

    cudaStream_t stream = nullptr;

private:
    std::vector<void*> m_memory;
    std::atomic<bool> m_held{false};
};
