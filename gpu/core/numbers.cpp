#include "gpu/core/numbers.h"

#include "gpu/core/narrow_types.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace warplens {
namespace {

struct BoolBits {
    std::uint8_t bits;
    explicit operator float() const { return bits != 0 ? 1 : 0; }
};

template <class Visitor>
auto withNumberType(NumberType type, const Visitor& visit) {
    using enum NumberType;
    switch (type) {
    case Bool: return visit(BoolBits{});
    case U8: return visit(std::uint8_t{});
    case I8: return visit(std::int8_t{});
    case U16: return visit(std::uint16_t{});
    case I16: return visit(std::int16_t{});
    case U32: return visit(std::uint32_t{});
    case I32: return visit(std::int32_t{});
    case U64: return visit(std::uint64_t{});
    case I64: return visit(std::int64_t{});
    case BF16: return visit(Bfloat16{});
    case F16: return visit(Float16{});
    case F32: return visit(float{});
    case F64: break;
    }
    return visit(double{});
}

template <class Real, class Stored>
Real loadAs(const std::byte* address) {
    Stored value;
    std::memcpy(static_cast<void*>(&value), address, sizeof value);
    if constexpr (std::is_class_v<Stored>)
        return static_cast<float>(value);
    else
        return static_cast<Real>(value);
}

template <class Real>
void readPixels(const NumberView& view, const std::byte* first, std::span<Real> pixels) {
    withNumberType(view.type, [&]<class Stored>(Stored) {
        constexpr Index kBytes = sizeof(Stored);
        const Index channels = view.shape.channels;
        const Index count = std::ssize(pixels) / channels;
        for (Index channel = 0; channel < channels; ++channel) {
            const std::byte* plane = first + channel * view.strides.channel * kBytes;
            for (Index x = 0; x < count; ++x)
                pixels[x * channels + channel] =
                    loadAs<Real, Stored>(plane + x * view.strides.column * kBytes);
        }
    });
}

template <class T>
constexpr NumberTraits traitsFromLimits() {
    using Limits = std::numeric_limits<T>;
    return {sizeof(T), Limits::is_integer ? 0 : Limits::digits, Limits::min_exponent - 1,
            static_cast<double>(Limits::lowest()), static_cast<double>(Limits::max())};
}

} // namespace

const NumberTraits& traitsOf(NumberType type) {
    static constexpr std::array kTraits{traitsFromLimits<bool>(),
                                        traitsFromLimits<std::uint8_t>(),
                                        traitsFromLimits<std::int8_t>(),
                                        traitsFromLimits<std::uint16_t>(),
                                        traitsFromLimits<std::int16_t>(),
                                        traitsFromLimits<std::uint32_t>(),
                                        traitsFromLimits<std::int32_t>(),
                                        traitsFromLimits<std::uint64_t>(),
                                        traitsFromLimits<std::int64_t>(),
                                        NumberTraits{2, 8, -126, -0x1.FEp127, 0x1.FEp127},
                                        NumberTraits{2, 11, -14, -65504, 65504},
                                        traitsFromLimits<float>(),
                                        traitsFromLimits<double>()};
    static_assert(kTraits.size() == std::size(Names<NumberType>::all));
    return kTraits[static_cast<int>(type)];
}

NumberType numberTypeOf(PixelType type) {
    using enum NumberType;
    constexpr std::array kTypes{U8, U16, F32, I8, F16, BF16};
    return kTypes[static_cast<int>(type)];
}

PixelType sampledTypeOf(NumberType type) {
    if (type == NumberType::U8 || type == NumberType::Bool)
        return PixelType::U8;
    return type == NumberType::U16 ? PixelType::U16 : PixelType::F32;
}

PixelType pixelTypeOf(NumberType type) {
    for (const PixelType own : choicesOf<PixelType>()) {
        if (numberTypeOf(own) == type)
            return own;
    }
    return sampledTypeOf(type);
}

double stepOf(NumberType type, double magnitude) {
    const NumberTraits& traits = traitsOf(type);
    if (traits.isInteger())
        return 1;
    const int exponent = std::isnormal(magnitude) ? std::ilogb(magnitude) : traits.lowestExponent;
    return std::ldexp(1, std::max(exponent, traits.lowestExponent) + 1 - traits.digits);
}

NumberType coarserOf(NumberType first, NumberType second) {
    return traitsOf(first).digits <= traitsOf(second).digits ? first : second;
}

const std::byte* NumberView::address(Index item, Index channel, Index y, Index x) const {
    return data + (item * strides.batch + channel * strides.channel + y * strides.row +
                   x * strides.column) *
                      traitsOf(type).bytes;
}

Number NumberView::at(Index item, Index channel, Index y, Index x) const {
    return withNumberType(type, [&]<class Stored>(Stored) {
        return loadAs<Number, Stored>(address(item, channel, y, x));
    });
}

void NumberView::read(Index item, Index y, Index x, std::span<double> pixels) const {
    readPixels(*this, address(item, 0, y, x), pixels);
}

void NumberView::read(Index item, Index y, Index x, std::span<Number> pixels) const {
    readPixels(*this, address(item, 0, y, x), pixels);
}

NumberView NumberView::item(Index index) const {
    return {address(index, 0, 0, 0), type, {1, shape.channels, shape.height, shape.width}, strides};
}

NumberView NumberView::crop(const Region& region) const {
    return {
        address(0, 0, region.y, region.x),
        type,
        shape.withSize(region.size()),
        {strides.batch, strides.channel, strides.row * region.step, strides.column * region.step}};
}

} // namespace warplens
