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
