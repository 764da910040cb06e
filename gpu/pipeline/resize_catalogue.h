// The libraries' resizes, each as a row of data. docs/pipelines.md defines them.
#pragma once

#include "gpu/core/names.h"
#include "gpu/pipeline/separable.h"

#include <algorithm>
#include <span>

namespace warplens {

enum class Library { OpenCv, Torch, Torchvision, Pillow, Onnx, TensorFlow, Scipy, Skimage };

/// Which source position an output pixel stands for.
enum class Anchoring {
    Centres, ///< the images' edges coincide
    Corners, ///< the corner pixels' centres coincide: align_corners
    Origin   ///< x × scale, as the older modes have it
};

/// A resize's family. The first three are those of Interpolation.
enum class Filter { Nearest, Bilinear, Bicubic, Area, Antialias, Lanczos, Spline };

template <>
struct Names<Filter> {
    static constexpr Named<Filter> all[] = {
        {Filter::Nearest, "nearest"},     {Filter::Bilinear, "bilinear"},
        {Filter::Bicubic, "bicubic"},     {Filter::Area, "area"},
        {Filter::Antialias, "antialias"}, {Filter::Lanczos, "lanczos"},
        {Filter::Spline, "spline"}};
};

enum class OnnxCoordinates {
    HalfPixel,
    HalfPixelSymmetric,
    PytorchHalfPixel,
    AlignCorners,
    Asymmetric,
    TfHalfPixelForNn
};
enum class OnnxNearest { RoundPreferFloor, RoundPreferCeil, Floor, Ceil };

template <>
struct Names<OnnxCoordinates> {
    static constexpr Named<OnnxCoordinates> all[] = {
        {OnnxCoordinates::HalfPixel, "half-pixel"},
        {OnnxCoordinates::HalfPixelSymmetric, "half-pixel-symmetric"},
        {OnnxCoordinates::PytorchHalfPixel, "pytorch-half-pixel"},
        {OnnxCoordinates::AlignCorners, "align-corners"},
        {OnnxCoordinates::Asymmetric, "asymmetric"},
        {OnnxCoordinates::TfHalfPixelForNn, "tf-half-pixel-for-nn"}};
};

template <>
struct Names<OnnxNearest> {
    static constexpr Named<OnnxNearest> all[] = {
        {OnnxNearest::RoundPreferFloor, "round-prefer-floor"},
        {OnnxNearest::RoundPreferCeil, "round-prefer-ceil"},
        {OnnxNearest::Floor, "floor"},
        {OnnxNearest::Ceil, "ceil"}};
};

/// The attributes of ONNX's Resize, and scikit-image's anti_aliasing_sigma.
struct ResizeOptions {
    OnnxCoordinates coordinates = OnnxCoordinates::HalfPixel;
    OnnxNearest nearest = OnnxNearest::RoundPreferFloor;
    double cubicCoefficient = -0.75;
    bool antialiases = false;
    /// One for both axes, or x and y. Without any, the shrink decides.
    std::optional<std::vector<double>> sigma{};
    bool operator==(const ResizeOptions&) const = default;
};

struct ResizeSpec;

/// One axis of a resize.
struct AxisResize {
    const ResizeSpec* spec = nullptr;
    Index from = 1;
    Index to = 1;
    /// The scale that was asked for; without it, the two lengths decide.
    std::optional<double> factor{};
    ResizeOptions options{};
    bool isAcross = true;
    /// Above 0, the weights are rounded to fractions of 2^bits.
    int bits = 0;

    /// Input pixels for each one of the output.
    [[nodiscard]] double shrink() const {
        return factor ? 1 / *factor : static_cast<double>(from) / static_cast<double>(to);
    }
    /// Of the Gaussian that scikit-image blurs with first, in input pixels.
    [[nodiscard]] double sigma() const {
        if (!options.sigma)
            return std::max((shrink() - 1) / 2, 0.0);
        return isAcross ? options.sigma->front() : options.sigma->back();
    }
    bool operator==(const AxisResize&) const = default;
};

/// What one output position reads: `weights` from input position `first` on.
struct ResizeTaps {
    double coordinate = 0;
    Index first = 0;
    std::vector<double> weights;
};

/// Fills in the taps of an output position. It finds `weights` empty.
using TapRule = void (*)(const AxisResize& axis, Index position, ResizeTaps& taps);

/// A weight for each signed distance, in input pixels, before a shrink widens it.
struct FilterKernel {
    double (*weight)(double distance, double cubicCoefficient) = nullptr;
    double radius = 0;
    double cubicCoefficient = 0;
};

struct TypeWeighing {
    /// As many bits as leave the largest weight within an int16.
    static constexpr int kBitsThatFit = -1;

    Weighing weighing = Weighing::Float;
    int bits = 0;
};

/// By pixel type: uint8, uint16 and float32.
using Weighings = std::array<TypeWeighing, 3>;

struct ResizeSpec {
    std::string_view name;
    Library library;
    /// How the library's own call names it, such as "cv2.INTER_AREA".
    std::string_view argument;
    Filter filter;
    Anchoring anchoring;
    TapRule rule;
    FilterKernel kernel{};
    Weighings weighings{};
    /// Whether the columns are resized before the rows, which rounds and clips differently.
    bool (*startsWithColumns)(Size from, Size to) = nullptr;
    /// Another row that the library takes for these shrinks and channels, or null.
    const ResizeSpec* (*substitute)(Point shrink, Index channels) = nullptr;
};

std::span<const ResizeSpec> resizeCatalogue();
std::vector<std::string> resizeNames();
/// Null if there is none.
const ResizeSpec* findResize(std::string_view name);
/// Refuses an unknown name, as the field "like".
const ResizeSpec& resizeNamed(std::string_view name);

} // namespace warplens
