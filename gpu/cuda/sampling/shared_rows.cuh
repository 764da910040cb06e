// Moves a rectangle of bytes between global and shared memory, 16 at a time, at any alignment.
//
// The shared copy's start and pitch equal the global ones modulo 16. Every byte then has the same
// place within its 16-byte chunk on both sides, and the copy is still addressed by one linear rule.
#pragma once

#include "gpu/core/geometry.h"

#include <cstdint>
#include <limits>

namespace warplens::cuda {

constexpr int kChunk = sizeof(uint4);

__host__ __device__ inline int misalignment(const void* address) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % kChunk);
}

/// The rows from `first` up to `end`.
struct RowRange {
    int first;
    int end;

    __device__ static RowRange all() { return {0, std::numeric_limits<int>::max()}; }
};

/// Copies a chunk to an address in shared memory. It has arrived after `awaitChunks`.
__device__ inline void fetchChunk(unsigned shared, std::uintptr_t global) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(global) : "memory");
#else
    *static_cast<uint4*>(__cvta_shared_to_generic(shared)) =
        __ldg(reinterpret_cast<const uint4*>(global));
#endif
}

__device__ inline void awaitChunks() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

struct SharedRows {
    Index globalPitch;
    int pitch;
    int chunksPerRow;
    int rowsPerPass;           ///< 0 if a row has more chunks than the block has threads
    unsigned chunksReciprocal; ///< in 16 bits, rounded up, which divides a thread's number exactly

    /// `aligned` promises that every row starts a chunk.
    __host__ __device__ static SharedRows of(int rowBytes, Index globalPitch, bool aligned,
                                             int threads) {
        const int chunks = (rowBytes + (aligned ? 1 : 2) * (kChunk - 1)) / kChunk;
        // Rows that start 3 or 5 chunks apart in the banks keep a warp's patch out of its own way.
        int spacing = chunks | 1;
        if (rowBytes > 128)
            spacing += spacing % 8 == 1 ? 2 : spacing % 8 == 7 ? 4 : 0;
        const unsigned reciprocal = (0xFFFF + chunks) / chunks;
        return {globalPitch, spacing * kChunk + static_cast<int>(globalPitch & (kChunk - 1)),
                chunks, chunks > threads ? 0 : static_cast<int>(threads * reciprocal >> 16),
                reciprocal};
    }

    /// A multiple of kChunk, with room to read a word past the last row.
    __host__ __device__ Index bytes(int rows) const {
        return (Index{rows} * pitch + 3 * kChunk - 1) & -kChunk;
    }

    /// A thread's chunks lie in one column, `rowsPerPass` rows apart. Some threads have none.
    struct ChunkColumn {
        int firstRow;
        int column; ///< in bytes; a chunk starts up to 15 before it
    };
    __device__ ChunkColumn threadsColumn() const {
        const int row = threadIdx.x * chunksReciprocal >> 16;
        return {row, static_cast<int>(threadIdx.x - row * chunksPerRow) * kChunk};
    }

    /// The copy starts at `buffer + misalignment(from)`. All threads may read it after a barrier.
    /// Each row reads `chunksPerRow` chunks, from the one that holds its first byte.
    /// `wanted(column)` gives the RowRange to fetch of a column of chunks.
    template <class Filter>
    __device__ void load(const std::uint8_t* from, int rows, std::uint8_t* buffer,
                         const Filter& wanted) const {
        const auto [row, column] = threadsColumn();
        const RowRange range = wanted(column);
        const int top =
            static_cast<int>(__cvta_generic_to_shared(buffer)) + misalignment(from) + column;
        const int first = top + range.first * pitch;
        const int end = row < rowsPerPass ? top + min(range.end, rows) * pitch : 0;
        auto global = reinterpret_cast<std::uintptr_t>(from + row * globalPitch + column);
        const Index globalStep = rowsPerPass * globalPitch;
        const int step = rowsPerPass * pitch;
#pragma unroll 1
        for (int shared = top + row * pitch; shared < end;) {
#pragma unroll
            for (int k = 0; k < 4; ++k, shared += step, global += globalStep) {
                if (shared >= first && shared < end)
                    fetchChunk(shared & -kChunk, global & ~std::uintptr_t{kChunk - 1});
            }
        }
        awaitChunks();
    }

    /// The copy starts at `buffer + misalignment(to)`. Nothing outside the rows is written.
    template <class T>
    __device__ void store(const std::uint8_t* buffer, int rowBytes, int rows,
                          std::uint8_t* to) const {
        const int lead = misalignment(to);
        {
            const auto [row, column] = threadsColumn();
            const int end = row < rowsPerPass ? lead + column + rows * pitch : 0;
            auto global = reinterpret_cast<std::uintptr_t>(to + row * globalPitch + column);
            const Index globalStep = rowsPerPass * globalPitch;
            const int step = rowsPerPass * pitch;
#pragma unroll 1
            for (int shared = lead + column + row * pitch; shared < end;) {
#pragma unroll
                for (int k = 0; k < 2; ++k, shared += step, global += globalStep) {
                    const int inRow = column - (shared & (kChunk - 1));
                    if (shared < end && inRow >= 0 && inRow <= rowBytes - kChunk)
                        __stcs(reinterpret_cast<uint4*>(global & ~std::uintptr_t{kChunk - 1}),
                               *reinterpret_cast<const uint4*>(buffer + (shared & -kChunk)));
                }
            }
        }
        if (((lead | pitch | rowBytes) & (kChunk - 1)) == 0)
            return;
        // The part chunks at both ends of each row go value by value.
        constexpr int kPerEnd = kChunk / sizeof(T);
        const int fromEnd = threadIdx.x % kPerEnd * sizeof(T);
        if (fromEnd >= rowBytes)
            return;
        const bool atEnd = (threadIdx.x & kPerEnd) != 0;
        const int inRow = atEnd ? rowBytes - static_cast<int>(sizeof(T)) - fromEnd : fromEnd;
        // A value is in a part chunk if that reaches as far as the row's end.
        const int firstInChunk = atEnd ? 0 : fromEnd + 1;
        const int lastInChunk = atEnd ? kChunk - static_cast<int>(sizeof(T)) - 1 - fromEnd : kChunk;
        const int row = threadIdx.x / (2 * kPerEnd);
        const int rowsAtOnce = blockDim.x / (2 * kPerEnd);
        std::uint8_t* global = to + row * globalPitch + inRow;
#pragma unroll 1
        for (int at = row * pitch; at < rows * pitch; at += rowsAtOnce * pitch) {
            const int shared = lead + inRow + at;
            if (const int inChunk = shared & (kChunk - 1);
                inChunk >= firstInChunk && inChunk <= lastInChunk)
                __stcs(reinterpret_cast<T*>(global), *reinterpret_cast<const T*>(buffer + shared));
            global += rowsAtOnce * globalPitch;
        }
    }
};

} // namespace warplens::cuda
