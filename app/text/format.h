// fmt, with the project's own types.
#pragma once

#include "gpu/core/tensor_view.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

/// "640x480", as the command line reads it.
template <>
struct fmt::formatter<warplens::Size> : fmt::formatter<std::string_view> {
    template <class Context>
    auto format(warplens::Size size, Context& context) const {
        return fmt::format_to(context.out(), "{}x{}", size.width, size.height);
    }
};

/// "1x3x480x640".
template <>
struct fmt::formatter<warplens::Shape> : fmt::formatter<std::string_view> {
    template <class Context>
    auto format(const warplens::Shape& shape, Context& context) const {
        return fmt::format_to(context.out(), "{}x{}x{}x{}", shape.batch, shape.channels,
                              shape.height, shape.width);
    }
};
