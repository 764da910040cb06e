#pragma once

#include "warplens_emulation.h"

#define WARPLENS_VECTORS(name, T)                                                                  \
    struct name##1 {                                                                               \
        T x;                                                                                       \
    };                                                                                             \
    struct alignas(2 * sizeof(T)) name##2 {                                                        \
        T x, y;                                                                                    \
    };                                                                                             \
    struct name##3 {                                                                               \
        T x, y, z;                                                                                 \
    };                                                                                             \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 {                                   \
        T x, y, z, w;                                                                              \
    };                                                                                             \
    WARPLENS_INLINE name##1 make_##name##1(T x) {                                                  \
        return {x};                                                                                \
    }                                                                                              \
    WARPLENS_INLINE name##2 make_##name##2(T x, T y) {                                             \
        return {x, y};                                                                             \
    }                                                                                              \
    WARPLENS_INLINE name##3 make_##name##3(T x, T y, T z) {                                        \
        return {x, y, z};                                                                          \
    }                                                                                              \
    WARPLENS_INLINE name##4 make_##name##4(T x, T y, T z, T w) {                                   \
        return {x, y, z, w};                                                                       \
    }

WARPLENS_VECTORS(char, signed char)
WARPLENS_VECTORS(uchar, unsigned char)
WARPLENS_VECTORS(short, short)
WARPLENS_VECTORS(ushort, unsigned short)
WARPLENS_VECTORS(int, int)
WARPLENS_VECTORS(uint, unsigned)
WARPLENS_VECTORS(long, long)
WARPLENS_VECTORS(ulong, unsigned long)
WARPLENS_VECTORS(longlong, long long)
WARPLENS_VECTORS(ulonglong, unsigned long long)
WARPLENS_VECTORS(float, float)
WARPLENS_VECTORS(double, double)
#undef WARPLENS_VECTORS

struct dim3 {
    unsigned x, y, z;

    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 from) : x(from.x), y(from.y), z(from.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};
