#include "app/io/stored_values.h"

#include <opencv2/core/cvdef.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace warplens {
namespace {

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
           match('f', Float16{}) || match('f', float{}) || match('f', double{});
}

/// `Wide` holds every value of `Stored`, or at least tells when one is out of its range.
template <class Stored, class Wide = double, class Real>
Stored fromReal(Real value) {
    if constexpr (std::is_integral_v<Stored>) {
        using Limits = std::numeric_limits<Stored>;
        const Wide below = std::floor(static_cast<Wide>(value));
        const Wide whole = value - below >= 0.5 ? below + 1 : below;
        if (whole >= static_cast<Wide>(Limits::max()))
            return Limits::max();
        if (whole <= static_cast<Wide>(Limits::min()))
            return Limits::min();
        return std::isnan(whole) ? 0 : static_cast<Stored>(whole);
    } else if constexpr (std::is_floating_point_v<Stored>) {
        return static_cast<Stored>(value);
    } else {
        return Stored(static_cast<float>(value));
    }
}

/// Whether a NaN comes back from float32 with the same bits.
template <class Stored>
bool keepsItsPayload(Stored nan) {
    using Bits = std::array<std::byte, sizeof nan>;
    // Volatile, or the compiler may take the two conversions for none.
    const volatile auto pixel = static_cast<float>(nan);
    return std::bit_cast<Bits>(fromReal<Stored>(float{pixel})) == std::bit_cast<Bits>(nan);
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
            if (std::isnan(pixel))
                exact = exact && keepsItsPayload(value);
            else if constexpr (sizeof(Stored) >= 4)
                exact = exact && static_cast<Wide>(pixel) == static_cast<Wide>(value);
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

void encodeExactly(StoredType type, long double value, std::byte* stored) {
    withStoredType(type, [&]<class Stored>(Stored) {
        const auto encoded = fromReal<Stored, long double>(value);
        std::memcpy(stored, &encoded, sizeof encoded);
    });
}

void encodeValues(StoredType type, const std::byte* pixels, Index count, std::byte* stored) {
    if (isInteger(type.pixelType())) {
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
            const auto value = fromReal<Stored>(pixel);
            std::memcpy(stored + i * sizeof value, &value, sizeof value);
        }
    });
}

} // namespace warplens
