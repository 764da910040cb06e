// Moves a rectangle of bytes between global and shared memory, 16 at a time, at any alignment.
//
// The shared copy's start and pitch equal the global ones modulo 16. Every byte then has the same
// place within its 16-byte chunk on both sides, and the copy is still addressed by one linear rule.
#pragma once

#include "gpu/core/geometry.h"

#include <cstdint>
#include <cuda_pipeline_primitives.h>

namespace warplens::cuda {

constexpr int kChunk = sizeof(uint4);

__host__ __device__ inline int misalignment(const void* address) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % kChunk);
}

struct SharedRows {
    /// A load touches up to this many bytes before its first row and after its last.
    static constexpr int kOverread = 2 * kChunk;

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

    /// Calls `visit(global, shared, row, inRow)` for this thread's chunks. `shared` is an offset in
    /// the buffer, and `inRow` one from the row's first byte.
    template <class Byte, class Visitor>
    __device__ void forEachChunk(Byte* first, int rows, const Visitor& visit) const {
        int row = threadIdx.x * chunksReciprocal >> 16;
        const int column = (threadIdx.x - row * chunksPerRow) * kChunk;
        const int end = row < rowsPerPass ? rows * pitch : 0;
        const int lead = misalignment(first) + column;
        auto global = reinterpret_cast<std::uintptr_t>(first + row * globalPitch + column);
        const Index globalStep = rowsPerPass * globalPitch;
        const int step = rowsPerPass * pitch;
#pragma unroll 1
        for (int shared = lead + row * pitch; shared < lead + end; shared += step) {
            visit(reinterpret_cast<Byte*>(global & ~std::uintptr_t{kChunk - 1}), shared & -kChunk,
                  row, column - (shared & (kChunk - 1)));
            global += globalStep;
            row += rowsPerPass;
        }
    }

    /// The copy starts at `buffer + misalignment(from)`. All threads may read it after a barrier.
    /// Chunks for which `wanted(row, inRow)` is false are left out.
    template <class Filter>
    __device__ void load(const std::uint8_t* from, int rows, std::uint8_t* buffer,
                         const Filter& wanted) const {
        forEachChunk(from, rows, [&](const std::uint8_t* global, int shared, int row, int inRow) {
            if (wanted(row, inRow))
                __pipeline_memcpy_async(buffer + shared, global, kChunk);
        });
        __pipeline_commit();
        __pipeline_wait_prior(0);
    }

    /// The copy starts at `buffer + misalignment(to)`. Nothing outside the rows is written.
    template <class T>
    __device__ void store(const std::uint8_t* buffer, int rowBytes, int rows,
                          std::uint8_t* to) const {
        forEachChunk(to, rows, [&](std::uint8_t* global, int shared, int, int inRow) {
            if (inRow >= 0 && inRow <= rowBytes - kChunk)
                __stcs(reinterpret_cast<uint4*>(global),
                       *reinterpret_cast<const uint4*>(buffer + shared));
        });
        const int lead = misalignment(to);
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
