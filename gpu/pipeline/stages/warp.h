#pragma once

#include "gpu/core/number_text.h"
#include "gpu/core/validate.h"
#include "gpu/pipeline/setting.h"

#include <algorithm>
#include <cmath>

namespace warplens::stage {

struct Warp {
    static constexpr std::string_view kName = "warp";
    static constexpr std::string_view kSummary = "Apply an affine matrix or a homography";

    Affine matrix{};
    Convention convention = Convention::Forward;
    std::optional<Size> size{}; ///< the input's by default
    Interpolation mode = Interpolation::Bilinear;
    WarpPadding padding = WarpPadding::Constant;
    Fill fill{0};
    Arithmetic arithmetic = Arithmetic::Float;
    Rounding rounding = Rounding::Round;
    /// With this, the matrix is the first two rows of a homography.
    std::optional<std::array<double, 3>> lastRow{};
    double cubicCoefficient = kUsualCubicCoefficient;
    std::optional<HardEdge> edge{};
    bool operator==(const Warp&) const = default;

    Settings settings() {
        const auto readPadding = [this](std::string_view text) {
            padding = parseWarpPadding(plainWord(text), convention);
        };
        return {Setting{"matrix", "Six numbers, or nine for a homography, row by row",
                        [this] { return matrixText(); },
                        [this](std::string_view text) { readMatrix(text); }}
                    .bare(Setting::Form::OptionalBare),
                setting("size", size, "Of the output; by default that of the input"),
                setting("convention", convention, "Which way the matrix maps, and in which units"),
                setting("mode", mode, "How a value is made from the pixels around the coordinate"),
                setting("a", cubicCoefficient,
                        "Bicubic's coefficient: OpenCV and PyTorch have -0.75, CV-CUDA -0.5, and "
                        "Pillow's transform -1"),
                {"padding", "What lies beyond the edge", [this] { return textOf(padding); },
                 readPadding, choicesFor(padding)},
                fillSetting(fill),
                {"edge",
                 "A kernel's range test: a sample is the fill if it lies more than this beyond the "
                 "centre of an edge pixel. Two numbers are for the first pixel and the last.",
                 [this] { return edgeText(); }, [this](std::string_view text) { readEdge(text); }},
                setting("arithmetic", arithmetic,
                        "Exact coordinates, or the very bits of OpenCV 4's cv::warpAffine"),
                roundingSetting(rounding)};
    }

    [[nodiscard]] Size outputSize(Size input) const { return size.value_or(input); }
    /// Of an affine matrix.
    [[nodiscard]] Affine outputToSource(Size input) const {
        return toOutputToSource(matrix, convention, input, outputSize(input));
    }
    /// Of an affine matrix or a homography.
    [[nodiscard]] Homography wholeOutputToSource(Size input) const {
        if (!isPerspective())
            return toOutputToSource(Homography::of(outputToSource(input)), Convention::Inverse,
                                    input, outputSize(input));
        return toOutputToSource(Homography::of(matrix, lastRow.value()), convention, input,
                                outputSize(input));
    }
    /// The same affine warp, written in another convention.
    [[nodiscard]] Affine matrixAs(Convention wanted, Size input) const {
        return wanted == convention
                   ? matrix
                   : fromOutputToSource(outputToSource(input), wanted, input, outputSize(input));
    }
    /// Rewrites the numbers, and keeps the warp.
    void convertTo(Convention wanted, Size input) {
        if (isPerspective()) {
            setNumbers(
                fromOutputToSource(wholeOutputToSource(input), wanted, input, outputSize(input)).m);
        } else {
            matrix = matrixAs(wanted, input);
        }
        convention = wanted;
    }
    /// Six, or nine.
    void setNumbers(std::span<const double> m) {
        std::copy_n(m.begin(), 6, matrix.m.begin());
        lastRow = m.size() == 9 ? std::optional(std::array{m[6], m[7], m[8]}) : std::nullopt;
    }
    [[nodiscard]] bool isPerspective() const {
        return lastRow && *lastRow != std::array<double, 3>{0, 0, 1};
    }

    void lower(Lowering& lowering) const {
        const Size input = lowering.size();
        const Size output = lowering.resolve({outputSize(input)});
        if (!(cubicCoefficient >= -1 && cubicCoefficient <= 0))
            refuse("a", "it must lie from -1 to 0, and not at ", cubicCoefficient);
        Perspective general{{}, output, mode, padding, fill, cubicCoefficient, edge};
        lowering.blend(rounding, [&] {
            if (!isPerspective() && general.samplesAsUsual())
                return lowering.addWarp(
                    {outputToSource(input), output, mode, padding, fill, arithmetic});
            if (arithmetic != Arithmetic::Float)
                refuse("arithmetic", "opencv4 is that of cv::warpAffine, which has no ",
                       isPerspective() ? "homography" : "a= or edge=", "; use float");
            validateFill(fill, lowering.sampledType(), lowering.channels());
            general.outputToSource = wholeOutputToSource(input);
            lowering.add(general, output);
        });
    }

private:
    [[nodiscard]] std::string matrixText() const {
        return formatList(matrix.m) + (lastRow ? ',' + formatList(*lastRow) : "");
    }

    [[nodiscard]] std::string edgeText() const {
        if (!edge)
            return "";
        return textOf(edge->before) +
               (edge->after == edge->before ? "" : ',' + textOf(edge->after));
    }

    void readEdge(std::string_view text) {
        if (text.empty())
            return edge.reset();
        const std::vector<double> margins = parseNumberList(text, "edge");
        if (margins.empty() || margins.size() > 2 ||
            !std::isfinite(margins.front() + margins.back()))
            refuse("edge", "it takes one margin in pixels, or two as in 0,1");
        edge = {margins.front(), margins.back()};
    }

    void readMatrix(std::string_view text) {
        std::string rows(text);
        std::replace(rows.begin(), rows.end(), ';', ' ');
        const std::vector<double> m = parseNumberList(rows, "matrix");
        if (m.size() != 6 && m.size() != 9)
            refuse("matrix", "it takes six numbers, or nine for a homography, and not ", m.size());
        if (!std::all_of(m.begin(), m.end(), [](double value) { return std::isfinite(value); }))
            refuse("matrix", "it holds a value that is not finite");
        setNumbers(m);
    }
};

} // namespace warplens::stage
