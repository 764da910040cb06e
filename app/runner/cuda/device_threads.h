// Launches, barriers, a warp's votes and shuffles, and atomics. One thread runs at a time.
#pragma once

#include "cuda_runtime_calls.h"

// Constant for any one thread, and their reads are then not traced.
extern "C" const uint3 threadIdx, blockIdx;
extern "C" const dim3 blockDim, gridDim;
constexpr int warpSize = 32;

namespace warplens_emulation {

/// What stands between <<< and >>>.
struct Launch {
    unsigned shape[6];
    std::size_t sharedBytes;

    Launch(dim3 grid, dim3 block, std::size_t sharedBytes = 0, cudaStream_t = {})
        : shape{grid.x, grid.y, grid.z, block.x, block.y, block.z}, sharedBytes(sharedBytes) {}

    template <class Thread>
    WARPLENS_INLINE void run(const Thread& thread) const {
        warplens_launch(
            shape, sharedBytes, [](const void* state) { (*static_cast<const Thread*>(state))(); },
            &thread);
    }
};

struct DynamicShared {
    template <class T>
    operator T*() const {
        return static_cast<T*>(warplens_dynamic_shared());
    }
};

inline int lane() {
    return static_cast<int>(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) %
           warpSize;
}

/// A lane outside the group of `width` gives the caller's own value.
template <class T>
T valueOfLane(unsigned mask, T value, int from, int width) {
    std::uint64_t bits = 0;
    std::uint64_t all[warpSize];
    __builtin_memcpy(&bits, &value, sizeof value);
    const unsigned present = warplens_exchange(mask, bits, all);
    if (from >= 0 && from / width == lane() / width && (present >> from & 1))
        __builtin_memcpy(static_cast<void*>(&value), &all[from], sizeof value);
    return value;
}

template <class T>
struct Same {
    using Type = T;
};

} // namespace warplens_emulation

WARPLENS_INLINE void __syncthreads() {
    warplens_barrier(0);
}
inline int __syncthreads_count(int predicate) {
    return warplens_barrier(predicate);
}
inline int __syncthreads_or(int predicate) {
    return warplens_barrier(predicate) > 0;
}
inline int __syncthreads_and(int predicate) {
    return warplens_barrier(!predicate) == 0;
}
inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __threadfence_system() {}
[[noreturn]] WARPLENS_INLINE void __trap() {
    __builtin_trap();
}

inline unsigned __ballot_sync(unsigned mask, int predicate) {
    std::uint64_t all[warpSize];
    const unsigned present = warplens_exchange(mask, predicate != 0, all) & mask;
    unsigned votes = 0;
    for (int lane = 0; lane < warpSize; ++lane)
        votes |= (present >> lane & 1) && all[lane] ? 1U << lane : 0;
    return votes;
}
inline void __syncwarp(unsigned mask = ~0U) {
    __ballot_sync(mask, 0);
}
inline unsigned __activemask() {
    return __ballot_sync(~0U, 1);
}
inline int __any_sync(unsigned mask, int predicate) {
    return __ballot_sync(mask, predicate) != 0;
}
inline int __all_sync(unsigned mask, int predicate) {
    return __ballot_sync(mask, !predicate) == 0;
}

#define WARPLENS_SHUFFLE(name, from)                                                               \
    template <class T>                                                                             \
    T name(unsigned mask, T value, int by, int width = warpSize) {                                 \
        const int lane = warplens_emulation::lane();                                               \
        return warplens_emulation::valueOfLane(mask, value, from, width);                          \
    }
WARPLENS_SHUFFLE(__shfl_sync, (lane & -width) | (by & (width - 1)))
WARPLENS_SHUFFLE(__shfl_up_sync, lane - by)
WARPLENS_SHUFFLE(__shfl_down_sync, lane + by)
WARPLENS_SHUFFLE(__shfl_xor_sync, lane ^ by)
#undef WARPLENS_SHUFFLE

namespace warplens_emulation {

template <class T, class Change>
__attribute__((no_sanitize("thread"), noinline)) T changeUntraced(T* at, Change change) {
    T old;
    __builtin_memcpy(static_cast<void*>(&old), at, sizeof old);
    const T next = change(old);
    __builtin_memcpy(static_cast<void*>(at), &next, sizeof next);
    return old;
}

} // namespace warplens_emulation

#define WARPLENS_ATOMIC(name, result)                                                              \
    template <class T>                                                                             \
    WARPLENS_INLINE T name(T* at, typename warplens_emulation::Same<T>::Type value) {              \
        warplens_touch(at, sizeof value);                                                          \
        return warplens_emulation::changeUntraced(at, [=](T old) { return T(result); });           \
    }
WARPLENS_ATOMIC(atomicAdd, old + value)
WARPLENS_ATOMIC(atomicAdd_block, old + value)
WARPLENS_ATOMIC(atomicSub, old - value)
WARPLENS_ATOMIC(atomicExch, value)
WARPLENS_ATOMIC(atomicMin, value < old ? value : old)
WARPLENS_ATOMIC(atomicMax, value > old ? value : old)
WARPLENS_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
WARPLENS_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
WARPLENS_ATOMIC(atomicAnd, (old & value))
WARPLENS_ATOMIC(atomicOr, old | value)
WARPLENS_ATOMIC(atomicXor, old ^ value)
#undef WARPLENS_ATOMIC

template <class T>
WARPLENS_INLINE T atomicCAS(T* at, typename warplens_emulation::Same<T>::Type expected,
                            typename warplens_emulation::Same<T>::Type value) {
    warplens_touch(at, sizeof value);
    return warplens_emulation::changeUntraced(at,
                                              [=](T old) { return old == expected ? value : old; });
}

#define WARPLENS_LOAD(name)                                                                        \
    template <class T>                                                                             \
    WARPLENS_INLINE T name(const T* from) {                                                        \
        return *from;                                                                              \
    }
WARPLENS_LOAD(__ldg)
WARPLENS_LOAD(__ldca)
WARPLENS_LOAD(__ldcg)
WARPLENS_LOAD(__ldcs)
#undef WARPLENS_LOAD

#define WARPLENS_STORE(name)                                                                       \
    template <class T>                                                                             \
    WARPLENS_INLINE void name(T* to, typename warplens_emulation::Same<T>::Type value) {           \
        *to = value;                                                                               \
    }
WARPLENS_STORE(__stcg)
WARPLENS_STORE(__stcs)
WARPLENS_STORE(__stwt)
#undef WARPLENS_STORE
