// The ways in which well-known libraries bring an image to a size. docs/semantics.md defines them.
#pragma once

#include "gpu/core/names.h"

namespace warplens {

enum class Behaviour {
    OpenCvNearest,
    OpenCvLinear,
    OpenCvCubic,
    OpenCvArea,
    TorchNearest,
    TorchNearestExact,
    TorchBilinear,
    TorchBilinearAligned,
    TorchBicubic,
    TorchBicubicAligned,
    TorchArea,
    TorchBilinearAntialias,
    TorchBicubicAntialias,
    PillowNearest,
    PillowBilinear,
    PillowBicubic,
    PillowLanczos,
    /// Up to version 12, Pillow always resized the rows first.
    Pillow12Bilinear,
    Pillow12Bicubic,
    Pillow12Lanczos,
    LetterboxPad,
    LetterboxAffine
};

template <>
struct Names<Behaviour> {
    using enum Behaviour;
    static constexpr auto all =
        std::to_array<Named<Behaviour>>({{OpenCvNearest, "opencv-nearest"},
                                         {OpenCvLinear, "opencv-linear"},
                                         {OpenCvCubic, "opencv-cubic"},
                                         {OpenCvArea, "opencv-area"},
                                         {TorchNearest, "torch-nearest"},
                                         {TorchNearestExact, "torch-nearest-exact"},
                                         {TorchBilinear, "torch-bilinear"},
                                         {TorchBilinearAligned, "torch-bilinear-aligned"},
                                         {TorchBicubic, "torch-bicubic"},
                                         {TorchBicubicAligned, "torch-bicubic-aligned"},
                                         {TorchArea, "torch-area"},
                                         {TorchBilinearAntialias, "torch-bilinear-antialias"},
                                         {TorchBicubicAntialias, "torch-bicubic-antialias"},
                                         {PillowNearest, "pillow-nearest"},
                                         {PillowBilinear, "pillow-bilinear"},
                                         {PillowBicubic, "pillow-bicubic"},
                                         {PillowLanczos, "pillow-lanczos"},
                                         {Pillow12Bilinear, "pillow12-bilinear"},
                                         {Pillow12Bicubic, "pillow12-bicubic"},
                                         {Pillow12Lanczos, "pillow12-lanczos"},
                                         {LetterboxPad, "letterbox-pad"},
                                         {LetterboxAffine, "letterbox-affine"}});
};

/// After the resize, unless it says "first". The order shows in nearest and in OpenCV's rounding.
enum class Flip { None, Horizontal, Vertical, Both, HorizontalFirst, VerticalFirst, BothFirst };

template <>
struct Names<Flip> {
    using enum Flip;
    static constexpr auto all = std::to_array<Named<Flip>>({{None, "none"},
                                                            {Horizontal, "horizontal"},
                                                            {Vertical, "vertical"},
                                                            {Both, "both"},
                                                            {HorizontalFirst, "horizontal-first"},
                                                            {VerticalFirst, "vertical-first"},
                                                            {BothFirst, "both-first"}});
};

constexpr bool comesFirst(Flip flip) {
    return flip > Flip::Both;
}

/// The same axes, flipped at the other end of the resize.
constexpr Flip inOtherOrder(Flip flip) {
    using enum Flip;
    constexpr std::array kOthers{None,       HorizontalFirst, VerticalFirst, BothFirst,
                                 Horizontal, Vertical,        Both};
    return kOthers[static_cast<int>(flip)];
}

constexpr bool reversesX(Flip flip) {
    return flip != Flip::None && flip != Flip::Vertical && flip != Flip::VerticalFirst;
}

constexpr bool reversesY(Flip flip) {
    return flip != Flip::None && flip != Flip::Horizontal && flip != Flip::HorizontalFirst;
}

/// A part of the source is resized and flipped, and becomes a part of the output. `to` may reach
/// beyond the output, which is then a crop.
struct Placement {
    Box from;
    Box to;
    Flip flip = Flip::None;
    bool operator==(const Placement&) const = default;
};

struct Resize : Placement {
    Behaviour behaviour{}; ///< not a letterbox: that is OpenCvLinear with a `to`, or a warp
    Fill fill{0};          ///< where `to` falls short of the output, with no blending
};

} // namespace warplens
