// Lets kernel bodies compile for the host too, where tests run them under the sanitizers.
#pragma once

#include "gpu/core/geometry.h"

#include <cmath>

#ifdef __CUDACC__
#define WARPLENS_PORTABLE __host__ __device__ __forceinline__
#define WARPLENS_UNROLL _Pragma("unroll")
#define WARPLENS_UNROLL_TWICE _Pragma("unroll 2")
#define WARPLENS_KEEP_LOOP _Pragma("unroll 1")
#else
#define WARPLENS_PORTABLE inline
#define WARPLENS_UNROLL
#define WARPLENS_UNROLL_TWICE
#define WARPLENS_KEEP_LOOP
#endif

namespace warplens::cuda {

/// A product that the compiler may not fuse into a following addition.
WARPLENS_PORTABLE float roundedProduct(float a, float b) {
#ifdef __CUDA_ARCH__
    return __fmul_rn(a, b);
#else
    return a * b;
#endif
}

WARPLENS_PORTABLE double roundedProduct(double a, double b) {
#ifdef __CUDA_ARCH__
    return __dmul_rn(a, b);
#else
    return a * b;
#endif
}

/// Of two integers, for code that serves both kinds of number.
template <class Whole>
WARPLENS_PORTABLE Whole roundedProduct(Whole a, Whole b) {
    return a * b;
}

/// For a value that fits an int. NaN gives 0.
WARPLENS_PORTABLE int floorInt(float value) {
#ifdef __CUDA_ARCH__
    return __float2int_rd(value);
#else
    return std::isnan(value) ? 0 : static_cast<int>(std::floor(value));
#endif
}

/// For a value that fits an int. A tie goes to the even one.
WARPLENS_PORTABLE int nearestInt(float value) {
#ifdef __CUDA_ARCH__
    return __float2int_rn(value);
#else
    return static_cast<int>(std::nearbyint(value));
#endif
}

template <class T>
WARPLENS_PORTABLE T clampTo(T value, T lowest, T highest) {
    return value < lowest ? lowest : value > highest ? highest : value;
}

template <class T>
WARPLENS_PORTABLE T lesser(T a, T b) {
    return a < b ? a : b;
}

struct Extent {
    unsigned x = 1;
    unsigned y = 1;
    unsigned z = 1;
};

struct LaunchShape {
    Extent blocks;
    Extent threads;
};

/// CUDA's limit on blocks in y and z.
constexpr Index kMaxBlocksYZ = 65535;

/// A thread's place in the whole launch, and the launch's size in threads along y and z.
struct ThreadPlace {
    Index x;
    Index y;
    Index z;
    Index countY;
    Index countZ;
};

} // namespace warplens::cuda
