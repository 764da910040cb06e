// Loads and stores a value of any pixel type as float32. Compiles for the host too.
#pragma once

#include "gpu/core/narrow_types.h"
#include "gpu/cuda/runtime/portable.h"

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace warplens::cuda {

/// The bits of the nearest float16, or bfloat16 if `isBrain`.
WARPLENS_PORTABLE std::uint16_t narrowed(float value, bool isBrain) {
#ifdef __CUDA_ARCH__
    return isBrain ? __bfloat16_as_ushort(__float2bfloat16_rn(value))
                   : __half_as_ushort(__float2half_rn(value));
#else
    return isBrain ? Bfloat16(value).bits : Float16(value).bits;
#endif
}

/// The value is one that the type holds. Only as many low bytes count as the type has.
WARPLENS_PORTABLE std::uint32_t storedBits(float value, PixelType type) {
    if (isInteger(type))
        return static_cast<std::uint32_t>(static_cast<int>(value));
    std::uint32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return type == PixelType::F32 ? bits : narrowed(value, type == PixelType::BF16);
}

WARPLENS_PORTABLE float widened(std::uint16_t bits, bool isBrain) {
#ifdef __CUDA_ARCH__
    return isBrain ? __bfloat162float(__ushort_as_bfloat16(bits))
                   : __half2float(__ushort_as_half(bits));
#else
    Bfloat16 brain;
    Float16 half;
    brain.bits = half.bits = bits;
    return isBrain ? static_cast<float>(brain) : static_cast<float>(half);
#endif
}

/// A pixel of float16, or of bfloat16 if `IsBrain`, for kernels that compute in float32.
template <bool IsBrain>
struct NarrowFloat {
    std::uint16_t bits;

    NarrowFloat() = default;
    WARPLENS_PORTABLE NarrowFloat(float value) : bits(narrowed(value, IsBrain)) {}
    WARPLENS_PORTABLE explicit operator float() const { return widened(bits, IsBrain); }
};

/// Calls `visit` with a zero of the type that holds `type`, which is not an integer.
template <class Visitor>
void withFloatType(PixelType type, const Visitor& visit) {
    if (type == PixelType::F16)
        visit(NarrowFloat<false>{});
    else if (type == PixelType::BF16)
        visit(NarrowFloat<true>{});
    else
        visit(float{});
}

/// All threads take the same branch, so the type need not be a template's parameter.
WARPLENS_PORTABLE float loadValue(const TensorView& view, Index offset) {
    switch (view.type) {
    case PixelType::U8: return view.values<std::uint8_t>()[offset];
    case PixelType::I8: return view.values<std::int8_t>()[offset];
    case PixelType::U16: return view.values<std::uint16_t>()[offset];
    case PixelType::F32: return view.values<float>()[offset];
    case PixelType::F16:
    case PixelType::BF16: break;
    }
    return widened(view.values<std::uint16_t>()[offset], view.type == PixelType::BF16);
}

/// The value is one that the type holds.
WARPLENS_PORTABLE void storeValue(const MutableTensorView& view, Index offset, float value) {
    switch (view.type) {
    case PixelType::U8:
        view.values<std::uint8_t>()[offset] = static_cast<std::uint8_t>(value);
        break;
    case PixelType::I8: view.values<std::int8_t>()[offset] = static_cast<std::int8_t>(value); break;
    case PixelType::U16:
        view.values<std::uint16_t>()[offset] = static_cast<std::uint16_t>(value);
        break;
    case PixelType::F32: view.values<float>()[offset] = value; break;
    case PixelType::F16:
    case PixelType::BF16:
        view.values<std::uint16_t>()[offset] = narrowed(value, view.type == PixelType::BF16);
        break;
    }
}

} // namespace warplens::cuda
