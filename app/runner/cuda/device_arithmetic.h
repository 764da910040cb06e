// The device's arithmetic functions and intrinsics. The fast ones are computed in full precision.
#pragma once

#include "warplens_emulation.h"

#include <limits>
#include <math.h>
#include <type_traits>

#define CUDART_PI_F 3.14159265358979323846F
#define CUDART_PI 3.14159265358979323846
#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN

// Plain overloads, as CUDA has them, which win over std::min where both are in sight.
#define WARPLENS_MIN_MAX(A, B)                                                                     \
    WARPLENS_INLINE std::common_type_t<A, B> min(A a, B b) {                                       \
        return b < a || a != a ? b : a;                                                            \
    }                                                                                              \
    WARPLENS_INLINE std::common_type_t<A, B> max(A a, B b) {                                       \
        return b > a || a != a ? b : a;                                                            \
    }
#define WARPLENS_MIN_MAX_OF_BOTH(A, B)                                                             \
    WARPLENS_MIN_MAX(A, A) WARPLENS_MIN_MAX(A, B) WARPLENS_MIN_MAX(B, A) WARPLENS_MIN_MAX(B, B)
WARPLENS_MIN_MAX_OF_BOTH(int, unsigned)
WARPLENS_MIN_MAX_OF_BOTH(long, unsigned long)
WARPLENS_MIN_MAX_OF_BOTH(long long, unsigned long long)
WARPLENS_MIN_MAX_OF_BOTH(float, double)
#undef WARPLENS_MIN_MAX_OF_BOTH
#undef WARPLENS_MIN_MAX

namespace warplens_emulation {

/// The device's conversions saturate, and make 0 of NaN.
template <class Whole>
WARPLENS_INLINE Whole saturated(double value) {
    using Limits = std::numeric_limits<Whole>;
    return value != value           ? 0
           : value <= Limits::min() ? Limits::min()
           : value >= Limits::max() ? Limits::max()
                                    : static_cast<Whole>(value);
}

template <class To, class From>
WARPLENS_INLINE To withSameBits(From from) {
    return __builtin_bit_cast(To, from);
}

} // namespace warplens_emulation

#define WARPLENS_TO_WHOLE(name, Whole, From)                                                       \
    WARPLENS_INLINE Whole name##_rn(From x) {                                                      \
        return warplens_emulation::saturated<Whole>(rint(x));                                      \
    }                                                                                              \
    WARPLENS_INLINE Whole name##_rz(From x) {                                                      \
        return warplens_emulation::saturated<Whole>(x);                                            \
    }                                                                                              \
    WARPLENS_INLINE Whole name##_rd(From x) {                                                      \
        return warplens_emulation::saturated<Whole>(floor(x));                                     \
    }                                                                                              \
    WARPLENS_INLINE Whole name##_ru(From x) {                                                      \
        return warplens_emulation::saturated<Whole>(ceil(x));                                      \
    }
WARPLENS_TO_WHOLE(__float2int, int, float)
WARPLENS_TO_WHOLE(__float2uint, unsigned, float)
WARPLENS_TO_WHOLE(__float2ll, long long, float)
WARPLENS_TO_WHOLE(__double2int, int, double)
WARPLENS_TO_WHOLE(__double2uint, unsigned, double)
WARPLENS_TO_WHOLE(__double2ll, long long, double)

#define WARPLENS_GIVES(Result, name, parameters, result)                                           \
    WARPLENS_INLINE Result name parameters {                                                       \
        return result;                                                                             \
    }
WARPLENS_GIVES(float, __int2float_rn, (int x), static_cast<float>(x))
WARPLENS_GIVES(float, __uint2float_rn, (unsigned x), static_cast<float>(x))
WARPLENS_GIVES(float, __ll2float_rn, (long long x), static_cast<float>(x))
WARPLENS_GIVES(float, __double2float_rn, (double x), static_cast<float>(x))
WARPLENS_GIVES(double, __int2double_rn, (int x), x)
WARPLENS_GIVES(int, __float_as_int, (float x), warplens_emulation::withSameBits<int>(x))
WARPLENS_GIVES(unsigned, __float_as_uint, (float x), warplens_emulation::withSameBits<unsigned>(x))
WARPLENS_GIVES(float, __int_as_float, (int x), warplens_emulation::withSameBits<float>(x))
WARPLENS_GIVES(float, __uint_as_float, (unsigned x), warplens_emulation::withSameBits<float>(x))

WARPLENS_GIVES(float, __fadd_rn, (float a, float b), a + b)
WARPLENS_GIVES(float, __fsub_rn, (float a, float b), a - b)
WARPLENS_GIVES(float, __fmul_rn, (float a, float b), (a * b))
WARPLENS_GIVES(float, __fdiv_rn, (float a, float b), a / b)
WARPLENS_GIVES(float, __fdividef, (float a, float b), a / b)
WARPLENS_GIVES(float, fdividef, (float a, float b), a / b)
WARPLENS_GIVES(float, __fmaf_rn, (float a, float b, float c), fmaf(a, b, c))
WARPLENS_GIVES(double, __dadd_rn, (double a, double b), a + b)
WARPLENS_GIVES(double, __dsub_rn, (double a, double b), a - b)
WARPLENS_GIVES(double, __dmul_rn, (double a, double b), (a * b))
WARPLENS_GIVES(double, __ddiv_rn, (double a, double b), a / b)
WARPLENS_GIVES(double, __fma_rn, (double a, double b, double c), fma(a, b, c))
WARPLENS_GIVES(float, __frcp_rn, (float x), 1 / x)
WARPLENS_GIVES(float, __fsqrt_rn, (float x), sqrtf(x))
WARPLENS_GIVES(float, __frsqrt_rn, (float x), 1 / sqrtf(x))
WARPLENS_GIVES(float, __saturatef, (float x), x > 0 ? min(x, 1.0F) : 0)

WARPLENS_GIVES(int, __mul24, (int a, int b), (a * b))
WARPLENS_GIVES(unsigned, __umul24, (unsigned a, unsigned b), (a * b))
WARPLENS_GIVES(int, __mulhi, (int a, int b), static_cast<int>(std::int64_t{a} * b >> 32))
WARPLENS_GIVES(unsigned, __umulhi, (unsigned a, unsigned b), std::uint64_t{a} * b >> 32)
WARPLENS_GIVES(int, __popc, (unsigned x), __builtin_popcount(x))
WARPLENS_GIVES(int, __popcll, (unsigned long long x), __builtin_popcountll(x))
WARPLENS_GIVES(int, __ffs, (int x), __builtin_ffs(x))
WARPLENS_GIVES(int, __clz, (int x), x == 0 ? 32 : __builtin_clz(x))
WARPLENS_GIVES(unsigned, umin, (unsigned a, unsigned b), min(a, b))
WARPLENS_GIVES(unsigned, umax, (unsigned a, unsigned b), max(a, b))
WARPLENS_GIVES(unsigned, __funnelshift_r, (unsigned low, unsigned high, unsigned by),
               (std::uint64_t{high} << 32 | low) >> (by & 31))

WARPLENS_GIVES(float, warplens_rsqrtf, (float x), 1 / sqrtf(x))
WARPLENS_GIVES(double, warplens_rsqrt, (double x), 1 / sqrt(x))
WARPLENS_GIVES(float, warplens_sinpif, (float x), static_cast<float>(sin(CUDART_PI* x)))
WARPLENS_GIVES(float, warplens_cospif, (float x), static_cast<float>(cos(CUDART_PI* x)))
#undef WARPLENS_GIVES

// The C library declares these names too, and defines few of them.
#define rsqrtf warplens_rsqrtf
#define rsqrt warplens_rsqrt
#define sinpif warplens_sinpif
#define cospif warplens_cospif
#define __expf expf
#define __logf logf
#define __log2f log2f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __sincosf sincosf

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
    unsigned result = 0;
    for (int place = 0; place < 4; ++place)
        result |= (bytes >> 8 * (selectors >> 4 * place & 7) & 255) << 8 * place;
    return result;
}

inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
    for (int shift = 0; shift < 32; shift += 8)
        sum += (a >> shift & 255) * (b >> shift & 255);
    return sum;
}
