// The number types that results come in. There are more of them than the kernels compute in.
#pragma once

#include "gpu/core/names.h"
#include "gpu/core/tensor_view.h"

#include <span>

namespace warplens {

enum class NumberType { Bool, U8, I8, U16, I16, U32, I32, U64, I64, BF16, F16, F32, F64 };

template <>
struct Names<NumberType> {
    using enum NumberType;
    static constexpr Named<NumberType> all[] = {
        {Bool, "bool"},   {U8, "uint8"},    {I8, "int8"},    {U16, "uint16"}, {I16, "int16"},
        {U32, "uint32"},  {I32, "int32"},   {U64, "uint64"}, {I64, "int64"},  {BF16, "bfloat16"},
        {F16, "float16"}, {F32, "float32"}, {F64, "float64"}};
};

/// Holds a value of any of them exactly, which a double does not for 64-bit integers.
using Number = long double;

struct NumberTraits {
    int bytes;
    int digits;         ///< the bits of a float's significand; 0 for an integer
    int lowestExponent; ///< of a float's least normal value
    double lowest;
    double highest;

    [[nodiscard]] bool isInteger() const { return digits == 0; }
    /// Whether rounding to it matters more than the float32 arithmetic before that.
    [[nodiscard]] bool isCoarse() const { return digits < 24; }
};

const NumberTraits& traitsOf(NumberType type);
NumberType numberTypeOf(PixelType type);
/// What such values are computed in: float32, unless they fit one of the integer types.
PixelType sampledTypeOf(NumberType type);
/// The same type, or else the one that it is computed in.
PixelType pixelTypeOf(NumberType type);

/// The distance between neighbouring values of the type, around `magnitude`.
double stepOf(NumberType type, double magnitude);
/// Any integer type counts as coarser than any float.
NumberType coarserOf(NumberType first, NumberType second);

/// Values of any of those types in host memory that someone else owns.
struct NumberView {
    const std::byte* data = nullptr;
    NumberType type = NumberType::U8;
    Shape shape;
    Strides strides; ///< these may be negative

    NumberView() = default;
    NumberView(const std::byte* start, NumberType valueType, const Shape& lengths,
               const Strides& steps)
        : data(start), type(valueType), shape(lengths), strides(steps) {}
    template <class Byte>
    NumberView(const BasicTensorView<Byte>& view)
        : NumberView(view.data, numberTypeOf(view.type), view.shape, view.strides) {}

    [[nodiscard]] const std::byte* address(Index item, Index channel, Index y, Index x) const;
    [[nodiscard]] Number at(Index item, Index channel, Index y, Index x) const;
    /// Fills `pixels` from column `x` on, with each pixel's channels together.
    void read(Index item, Index y, Index x, std::span<double> pixels) const;
    void read(Index item, Index y, Index x, std::span<Number> pixels) const;

    [[nodiscard]] NumberView item(Index index) const;
    [[nodiscard]] NumberView crop(const Region& region) const;
};

} // namespace warplens
