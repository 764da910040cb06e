#include "gpu/cuda/runtime/launch.cuh"
#include "gpu/cuda/runtime/resources.h"
#include "gpu/cuda/runtime/stream_memory.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

namespace warplens::cuda {
namespace {

/// Bytes that travel as a kernel's arguments. A copy from ordinary host memory might wait for the
/// stream, and a graph would read that memory again at each replay.
struct Parcel {
    static constexpr unsigned kWords = 1000;

    std::uint32_t* to;
    std::uint32_t words[kWords];
};

__global__ void unpack(const __grid_constant__ Parcel parcel) {
    parcel.to[threadIdx.x] = parcel.words[threadIdx.x];
}

/// Not the device's default pool, whose settings are the application's.
cudaMemPool_t poolOfCurrentDevice() {
    static std::mutex mutex;
    static auto* const pools = new std::map<int, cudaMemPool_t>;
    int device = 0;
    check(cudaGetDevice(&device), "name itself");
    const std::scoped_lock lock(mutex);
    cudaMemPool_t& pool = (*pools)[device];
    if (pool)
        return pool;
    const OutsideCapture outside;
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    check(cudaMemPoolCreate(&pool, &properties), "create a pool of memory");
    std::uint64_t kept = ~std::uint64_t{0};
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept), "keep its memory");
    return pool;
}

} // namespace

StreamMemory::StreamMemory(std::size_t bytes, Stream stream) {
    void* memory = nullptr;
    check(cudaMallocFromPoolAsync(&memory, bytes, poolOfCurrentDevice(), stream),
          "allocate memory");
    m_bytes = {static_cast<std::byte*>(memory), Release{stream}};
}

StreamMemory StreamMemory::holding(const void* data, std::size_t bytes, Stream stream) {
    constexpr std::size_t kWordBytes = sizeof(std::uint32_t);
    StreamMemory memory(ceilDiv(bytes, kWordBytes) * kWordBytes, stream);
    for (std::size_t sent = 0; sent < bytes; sent += sizeof(Parcel::words)) {
        const std::size_t part = std::min(bytes - sent, sizeof(Parcel::words));
        Parcel parcel{reinterpret_cast<std::uint32_t*>(memory.data() + sent), {}};
        std::memcpy(parcel.words, static_cast<const std::byte*>(data) + sent, part);
        launch(unpack, {{}, {static_cast<unsigned>(ceilDiv(part, kWordBytes))}}, 0, stream, parcel);
    }
    return memory;
}

void StreamMemory::Release::operator()(std::byte* bytes) const {
    // If it fails, the caller's next CUDA call meets the same fault.
    cudaFreeAsync(bytes, stream);
}

bool isCapturing(Stream stream) {
    cudaStreamCaptureStatus status{};
    check(cudaStreamIsCapturing(stream, &status), "describe a stream");
    return status != cudaStreamCaptureStatusNone;
}

} // namespace warplens::cuda
