// The 16-bit floats, which C++20 lacks.
#pragma once

#include "gpu/core/tensor_view.h"

#include <cstring>

namespace warplens {

/// std::bit_cast, which nvcc 12.0 cannot be relied on to have.
template <class To, class From>
To sameBitsAs(From value) {
    To result;
    std::memcpy(&result, &value, sizeof result);
    return result;
}

/// IEEE 754's binary16. Making one rounds to nearest, ties to even.
struct Float16 {
    std::uint16_t bits = 0;

    Float16() = default;
    explicit Float16(float value) {
        const auto all = sameBitsAs<std::uint32_t>(value);
        const std::uint32_t magnitude = all & 0x7FFFFFFF;
        std::uint32_t narrow = 0;
        if (magnitude > 0x7F800000) // NaN
            narrow = 0x7E00 | (magnitude >> 13 & 0x3FF);
        else if (magnitude >= 0x477FF000) // 65520, from which on the nearest is infinity
            narrow = 0x7C00;
        else if (magnitude < 0x38800000) // subnormal: beside 0.5, float32 has the very same step
            narrow = sameBitsAs<std::uint32_t>(sameBitsAs<float>(magnitude) + 0.5F) - 0x3F000000;
        else
            narrow = (magnitude - 0x38000000 + 0xFFF + (magnitude >> 13 & 1)) >> 13;
        bits = static_cast<std::uint16_t>((all >> 16 & 0x8000) | narrow);
    }
    operator float() const {
        // Moved into a float32's fields, it differs only by the exponent's offset of 127 − 15.
        const std::uint32_t moved = (bits & 0x7FFFU) << 13;
        const float magnitude = (bits & 0x7C00) == 0x7C00 ? sameBitsAs<float>(moved | 0x7F800000)
                                                          : sameBitsAs<float>(moved) * 0x1p112F;
        return (bits & 0x8000) != 0 ? -magnitude : magnitude;
    }
};

/// The upper half of a float32. Making one rounds to nearest, ties to even.
struct Bfloat16 {
    std::uint16_t bits = 0;

    Bfloat16() = default;
    explicit Bfloat16(float value) {
        const auto all = sameBitsAs<std::uint32_t>(value);
        // A NaN whose payload lies only in the lower half must not become an infinity.
        const std::uint32_t nan = (all & 0x7F0000) == 0 ? all | 0x400000 : all;
        const bool isNan = (all & 0x7FFFFFFF) > 0x7F800000;
        bits = static_cast<std::uint16_t>((isNan ? nan : all + 0x7FFF + (all >> 16 & 1)) >> 16);
    }
    operator float() const { return sameBitsAs<float>(std::uint32_t{bits} << 16); }
};

/// Calls `visit` with a zero of the C++ type that holds `type`.
template <class Visitor>
decltype(auto) withPixelType(PixelType type, Visitor&& visit) {
    switch (type) {
    case PixelType::U8: return visit(std::uint8_t{});
    case PixelType::U16: return visit(std::uint16_t{});
    case PixelType::I8: return visit(std::int8_t{});
    case PixelType::F16: return visit(Float16{});
    case PixelType::BF16: return visit(Bfloat16{});
    case PixelType::F32: break;
    }
    return visit(float{});
}

} // namespace warplens
