// half and bfloat16. Each operation is done in float32 and rounded once.
#pragma once

#include "cuda_runtime.h"

#define WARPLENS_NARROW_OPERATOR(Type, Pair, sign, one, two)                                       \
    inline Type operator sign(Type a, Type b) {                                                    \
        return float(a) sign float(b);                                                             \
    }                                                                                              \
    inline Type& operator sign##=(Type& a, Type b) {                                               \
        return a = a sign b;                                                                       \
    }                                                                                              \
    inline Pair operator sign(Pair a, Pair b) {                                                    \
        return {a.x sign b.x, a.y sign b.y};                                                       \
    }                                                                                              \
    inline Pair& operator sign##=(Pair& a, Pair b) {                                               \
        return a = a sign b;                                                                       \
    }                                                                                              \
    inline Type one(Type a, Type b) {                                                              \
        return a sign b;                                                                           \
    }                                                                                              \
    inline Pair two(Pair a, Pair b) {                                                              \
        return a sign b;                                                                           \
    }

#define WARPLENS_NARROW_FLOAT(Type, Pair, word, isBfloat)                                          \
    struct Type {                                                                                  \
        std::uint16_t __x;                                                                         \
        Type() = default;                                                                          \
        template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>           \
        WARPLENS_INLINE Type(Number value)                                                         \
            : __x(warplens_narrow(static_cast<float>(value), isBfloat)) {}                         \
        WARPLENS_INLINE operator float() const { return warplens_widen(__x, isBfloat); }           \
    };                                                                                             \
    struct alignas(4) Pair {                                                                       \
        Type x, y;                                                                                 \
        Pair() = default;                                                                          \
        Pair(Type x, Type y) : x(x), y(y) {}                                                       \
    };                                                                                             \
    WARPLENS_NARROW_OPERATOR(Type, Pair, +, __hadd, __hadd2)                                       \
    WARPLENS_NARROW_OPERATOR(Type, Pair, -, __hsub, __hsub2)                                       \
    WARPLENS_NARROW_OPERATOR(Type, Pair, *, __hmul, __hmul2)                                       \
    WARPLENS_NARROW_OPERATOR(Type, Pair, /, __hdiv, __h2div)                                       \
    inline Type operator-(Type a) {                                                                \
        return -float(a);                                                                          \
    }                                                                                              \
    inline Type __hneg(Type a) {                                                                   \
        return -a;                                                                                 \
    }                                                                                              \
    inline Type __habs(Type a) {                                                                   \
        return fabsf(a);                                                                           \
    }                                                                                              \
    inline Type hfloor(Type a) {                                                                   \
        return floorf(a);                                                                          \
    }                                                                                              \
    inline Type hceil(Type a) {                                                                    \
        return ceilf(a);                                                                           \
    }                                                                                              \
    inline Type hrint(Type a) {                                                                    \
        return rintf(a);                                                                           \
    }                                                                                              \
    inline Type __hmin(Type a, Type b) {                                                           \
        return fminf(a, b);                                                                        \
    }                                                                                              \
    inline Type __hmax(Type a, Type b) {                                                           \
        return fmaxf(a, b);                                                                        \
    }                                                                                              \
    inline bool __heq(Type a, Type b) {                                                            \
        return float(a) == float(b);                                                               \
    }                                                                                              \
    inline bool __hlt(Type a, Type b) {                                                            \
        return float(a) < float(b);                                                                \
    }                                                                                              \
    inline bool __hle(Type a, Type b) {                                                            \
        return float(a) <= float(b);                                                               \
    }                                                                                              \
    inline bool __hgt(Type a, Type b) {                                                            \
        return float(a) > float(b);                                                                \
    }                                                                                              \
    inline bool __hge(Type a, Type b) {                                                            \
        return float(a) >= float(b);                                                               \
    }                                                                                              \
    inline Type __hfma(Type a, Type b, Type c) {                                                   \
        return fmaf(a, b, c);                                                                      \
    }                                                                                              \
    inline Pair __hfma2(Pair a, Pair b, Pair c) {                                                  \
        return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};                                     \
    }                                                                                              \
    inline Type __float2##word(float a) {                                                          \
        return a;                                                                                  \
    }                                                                                              \
    inline Type __float2##word##_rn(float a) {                                                     \
        return a;                                                                                  \
    }                                                                                              \
    inline Type __double2##word(double a) {                                                        \
        return a;                                                                                  \
    }                                                                                              \
    inline Type __int2##word##_rn(int a) {                                                         \
        return a;                                                                                  \
    }                                                                                              \
    inline Type __uint2##word##_rn(unsigned a) {                                                   \
        return a;                                                                                  \
    }                                                                                              \
    inline Type __ushort2##word##_rn(unsigned short a) {                                           \
        return a;                                                                                  \
    }                                                                                              \
    inline float __##word##2float(Type a) {                                                        \
        return a;                                                                                  \
    }                                                                                              \
    inline Pair __float2##word##2_rn(float a) {                                                    \
        return {a, a};                                                                             \
    }                                                                                              \
    inline Pair __floats2##word##2_rn(float a, float b) {                                          \
        return {a, b};                                                                             \
    }                                                                                              \
    inline Pair __float22##word##2_rn(float2 a) {                                                  \
        return {a.x, a.y};                                                                         \
    }                                                                                              \
    inline Pair __halves2##word##2(Type a, Type b) {                                               \
        return {a, b};                                                                             \
    }                                                                                              \
    inline Pair make_##word##2(Type a, Type b) {                                                   \
        return {a, b};                                                                             \
    }                                                                                              \
    inline Pair __##word##2##word##2(Type a) {                                                     \
        return {a, a};                                                                             \
    }                                                                                              \
    inline float2 __##word##22float2(Pair a) {                                                     \
        return {a.x, a.y};                                                                         \
    }                                                                                              \
    inline Type __low2##word(Pair a) {                                                             \
        return a.x;                                                                                \
    }                                                                                              \
    inline Type __high2##word(Pair a) {                                                            \
        return a.y;                                                                                \
    }                                                                                              \
    inline float __low2float(Pair a) {                                                             \
        return a.x;                                                                                \
    }                                                                                              \
    inline float __high2float(Pair a) {                                                            \
        return a.y;                                                                                \
    }                                                                                              \
    inline unsigned short __##word##_as_ushort(Type a) {                                           \
        return a.__x;                                                                              \
    }                                                                                              \
    inline Type __ushort_as_##word(unsigned short bits) {                                          \
        return warplens_emulation::withSameBits<Type>(bits);                                       \
    }                                                                                              \
    WARPLENS_TO_WHOLE(__##word##2int, int, float)

WARPLENS_NARROW_FLOAT(__half, __half2, half, false)
WARPLENS_NARROW_FLOAT(__nv_bfloat16, __nv_bfloat162, bfloat16, true)
#undef WARPLENS_NARROW_FLOAT
#undef WARPLENS_NARROW_OPERATOR

using half = __half;
using half2 = __half2;
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
