#include "app/io/stored_values.h"

#include <opencv2/core/cvdef.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace warplens {
namespace {

/// The upper half of a float32.
struct Bfloat16 {
    std::uint16_t bits = 0;

    Bfloat16() = default;
    /// Rounds to nearest, ties to even.
    explicit Bfloat16(float value) {
        const auto all = std::bit_cast<std::uint32_t>(value);
        bits = static_cast<std::uint16_t>(
            (std::isnan(value) ? all | 0x400000 : all + 0x7FFF + (all >> 16 & 1)) >> 16);
    }
    operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
};

/// Calls `visit` with a zero of the C++ type. Returns false if there is none.
template <class Visitor>
bool withStoredType(StoredType type, const Visitor& visit) {
    const auto match = [&](char kind, auto zero) {
        const bool matches = type == StoredType{kind, sizeof zero};
        if (matches)
            visit(zero);
        return matches;
    };
    return match('b', std::uint8_t{}) || match('u', std::uint8_t{}) ||
           match('u', std::uint16_t{}) || match('u', std::uint32_t{}) ||
           match('u', std::uint64_t{}) || match('i', std::int8_t{}) || match('i', std::int16_t{}) ||
           match('i', std::int32_t{}) || match('i', std::int64_t{}) || match('B', Bfloat16{}) ||
           match('f', cv::float16_t{}) || match('f', float{}) || match('f', double{});
}

template <class Stored>
Stored fromFloat(float value) {
    if constexpr (std::is_integral_v<Stored>) {
        using Limits = std::numeric_limits<Stored>;
        const double whole = std::floor(static_cast<double>(value) + 0.5);
        if (whole >= static_cast<double>(Limits::max()))
            return Limits::max();
        if (whole <= static_cast<double>(Limits::min()))
            return Limits::min();
        return std::isnan(whole) ? 0 : static_cast<Stored>(whole);
    } else {
        return Stored(value);
    }
}

} // namespace

bool isSupported(StoredType type) {
    return withStoredType(type, [](auto) {});
}

bool decodeValues(StoredType type, const std::byte* stored, Index count, std::byte* pixels) {
    if (type.isComputedAsStored()) {
        std::memcpy(pixels, stored, count * type.bytes);
        return true;
    }
    bool exact = true;
    withStoredType(type, [&]<class Stored>(Stored value) {
        using Wide = std::conditional_t<std::is_integral_v<Stored> && sizeof(Stored) == 8,
                                        long double, double>;
        for (Index i = 0; i < count; ++i) {
            std::memcpy(static_cast<void*>(&value), stored + i * sizeof value, sizeof value);
            const auto pixel = static_cast<float>(value);
            if constexpr (sizeof(Stored) >= 4)
                exact = exact &&
                        (static_cast<Wide>(pixel) == static_cast<Wide>(value) || std::isnan(pixel));
            std::memcpy(pixels + i * sizeof pixel, &pixel, sizeof pixel);
        }
    });
    return exact;
}

long double decodeExactly(StoredType type, const std::byte* stored) {
    long double number = 0;
    withStoredType(type, [&]<class Stored>(Stored value) {
        std::memcpy(static_cast<void*>(&value), stored, sizeof value);
        number = static_cast<long double>(value);
    });
    return number;
}

void encodeValues(StoredType type, const std::byte* pixels, Index count, std::byte* stored) {
    if (type.pixelType() != PixelType::F32) {
        std::memcpy(stored, pixels, count * type.bytes);
        if (type.kind == 'b')
            std::replace_if(
                stored, stored + count, [](std::byte value) { return value != std::byte{0}; },
                std::byte{1});
        return;
    }
    withStoredType(type, [&]<class Stored>(Stored) {
        for (Index i = 0; i < count; ++i) {
            float pixel = 0;
            std::memcpy(&pixel, pixels + i * sizeof pixel, sizeof pixel);
            const auto value = fromFloat<Stored>(pixel);
            std::memcpy(stored + i * sizeof value, &value, sizeof value);
        }
    });
}

} // namespace warplens
