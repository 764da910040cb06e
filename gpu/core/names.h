// The words for each choice, as users type them and files store them.
#pragma once

#include "gpu/core/error.h"
#include "gpu/core/operation.h"

#include <array>
#include <string>
#include <string_view>

namespace warplens {

template <class Enum>
struct Named {
    Enum value;
    std::string_view name;
};

/// Specialised for each enum. A value's first entry is its name; later ones are also accepted.
/// The lists that .cu files see are plain arrays, as nvcc 12.0 cannot evaluate std::to_array here.
template <class Enum>
struct Names;

template <class Enum>
std::string nameOf(Enum value) {
    for (const auto& entry : Names<Enum>::all) {
        if (entry.value == value)
            return std::string(entry.name);
    }
    return {};
}

/// Each value once, in order.
template <class Enum>
std::vector<Enum> choicesOf() {
    std::vector<Enum> values;
    for (const auto& entry : Names<Enum>::all) {
        if (entry.name == nameOf(entry.value))
            values.push_back(entry.value);
    }
    return values;
}

/// Says that `text` is none of `choices`, and which of them it is nearest to.
[[noreturn]] void refuseChoice(std::string_view text, const std::vector<std::string>& choices,
                               const std::string& field);

template <class Enum>
std::vector<std::string> namesOf() {
    std::vector<std::string> names;
    for (const Enum value : choicesOf<Enum>())
        names.push_back(nameOf<Enum>(value));
    return names;
}

template <class Enum>
std::optional<Enum> findName(std::string_view text) {
    for (const auto& entry : Names<Enum>::all) {
        if (entry.name == text)
            return entry.value;
    }
    return std::nullopt;
}

template <class Enum>
Enum parseName(std::string_view text, const std::string& field) {
    if (const std::optional<Enum> value = findName<Enum>(text))
        return *value;
    refuseChoice(text, namesOf<Enum>(), field);
}

template <>
struct Names<PixelType> {
    static constexpr Named<PixelType> all[] = {
        {PixelType::U8, "uint8"},  {PixelType::U16, "uint16"},  {PixelType::F32, "float32"},
        {PixelType::I8, "int8"},   {PixelType::F16, "float16"}, {PixelType::BF16, "bfloat16"},
        {PixelType::F32, "float"}, {PixelType::F32, "fp32"},    {PixelType::F16, "half"},
        {PixelType::F16, "fp16"},  {PixelType::BF16, "bf16"}};
};

template <>
struct Names<Interpolation> {
    static constexpr Named<Interpolation> all[] = {{Interpolation::Nearest, "nearest"},
                                                   {Interpolation::Bilinear, "bilinear"},
                                                   {Interpolation::Bicubic, "bicubic"},
                                                   {Interpolation::Bilinear, "linear"},
                                                   {Interpolation::Bicubic, "cubic"}};
};

template <>
struct Names<WarpPadding> {
    static constexpr Named<WarpPadding> all[] = {
        {WarpPadding::Constant, "constant"}, {WarpPadding::Border, "border"},
        {WarpPadding::Reflect, "reflect"},   {WarpPadding::Reflect101, "reflect101"},
        {WarpPadding::Wrap, "wrap"},         {WarpPadding::Constant, "zeros"},
        {WarpPadding::Border, "replicate"},  {WarpPadding::Reflect, "reflection"}};
};

template <>
struct Names<GridPadding> {
    static constexpr Named<GridPadding> all[] = {{GridPadding::Zeros, "zeros"},
                                                 {GridPadding::Border, "border"},
                                                 {GridPadding::Reflection, "reflection"}};
};

template <>
struct Names<GridUnits> {
    static constexpr Named<GridUnits> all[] = {{GridUnits::Normalized, "normalized"},
                                               {GridUnits::Pixels, "pixels"},
                                               {GridUnits::Flow, "flow"},
                                               {GridUnits::Normalized, "normalised"}};
};

template <>
struct Names<Rounding> {
    static constexpr Named<Rounding> all[] = {
        {Rounding::Round, "round"}, {Rounding::Truncate, "truncate"}, {Rounding::None, "none"}};
};

template <>
struct Names<Arithmetic> {
    static constexpr Named<Arithmetic> all[] = {{Arithmetic::Float, "float"},
                                                {Arithmetic::OpenCv4, "opencv4"}};
};

template <>
struct Names<Convention> {
    static constexpr Named<Convention> all[] = {{Convention::Forward, "forward"},
                                                {Convention::Inverse, "inverse"},
                                                {Convention::Theta, "theta"},
                                                {Convention::ThetaAligned, "theta-aligned"}};
};

template <>
struct Names<TileOrder> {
    static constexpr Named<TileOrder> all[] = {{TileOrder::Rows, "rows"},
                                               {TileOrder::Columns, "columns"}};
};

/// PyTorch's `reflection` mirrors about the corner pixels' centres when corners are aligned.
inline WarpPadding parseWarpPadding(std::string_view text, Convention convention) {
    if (text == "reflection" && convention == Convention::ThetaAligned)
        return WarpPadding::Reflect101;
    return parseName<WarpPadding>(text, "padding");
}

} // namespace warplens
