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
                {"padding", "What lies beyond the edge", [this] { return textOf(padding); },
                 readPadding, choicesFor(padding)},
                fillSetting(fill),
                setting("arithmetic", arithmetic,
                        "Exact coordinates, or the very bits of OpenCV 4's cv::warpAffine"),
                roundingSetting(rounding)};
    }

    [[nodiscard]] Size outputSize(Size input) const { return size.value_or(input); }
    /// Of an affine matrix.
    [[nodiscard]] Affine outputToSource(Size input) const {
        return toOutputToSource(matrix, convention, input, outputSize(input));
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
            const Size output = outputSize(input);
            const Homography inverse = toOutputToSource(Homography::of(matrix, lastRow.value()),
                                                        convention, input, output);
            setNumbers(fromOutputToSource(inverse, wanted, input, output).m);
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
        lowering.blend(rounding, [&] {
            if (!isPerspective())
                return lowering.addWarp(
                    {outputToSource(input), output, mode, padding, fill, arithmetic});
            if (arithmetic != Arithmetic::Float)
                refuse("arithmetic",
                       "opencv4 is that of cv::warpAffine, and this is a homography; use float");
            validateFill(fill, lowering.sampledType(), lowering.channels());
            const Homography whole = Homography::of(matrix, lastRow.value());
            lowering.add(Perspective{toOutputToSource(whole, convention, input, output), output,
                                     mode, padding, fill},
                         output);
        });
    }

private:
    [[nodiscard]] std::string matrixText() const {
        return formatList(matrix.m) + (lastRow ? ',' + formatList(*lastRow) : "");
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
