#include "app/export/warp_code.h"

#include "app/text/format.h"
#include "app/text/matrix_text.h"

namespace warplens {
namespace {

std::string openCvCode(const Job& job, const stage::Warp& given, const Warp& warp, bool python) {
    const bool forward = given.convention == Convention::Forward;
    const Affine& matrix = forward ? given.matrix : warp.outputToSource;
    const char* cv = python ? "cv2." : "cv::";
    const std::string flags = fmt::format("{}{}{}", cv, openCvName(warp.mode),
                                          forward ? "" : fmt::format(" | {}WARP_INVERSE_MAP", cv));
    const std::string border = fmt::format("{}{}", cv, openCvName(warp.padding));
    const std::string size = fmt::format("({}, {})", warp.outputSize.width, warp.outputSize.height);
    // Spelt out, because OpenCV takes a single number as the first channel's alone.
    const Index channels = std::min<Index>(job.outputShape().channels, 4);
    const char* comment = python ? "# " : "// ";
    const std::string note = fmt::format(
        "{}image is height x width x channels. The fill is in RGB order.\n{}{}", comment, comment,
        warp.arithmetic == Arithmetic::OpenCv4
            ? "OpenCV 5 no longer rounds coordinates, and may differ by a few levels.\n"
            : "OpenCV 4 rounds coordinates to 1/32 pixel, and may differ by a few levels.\n");

    if (python)
        return fmt::format("import cv2\nimport numpy as np\n\n{}matrix = np.array({}, "
                           "dtype=np.float64)\noutput = cv2.warpAffine(image, matrix, {}, "
                           "flags={},\n                        borderMode={}, borderValue=({}{}",
                           note, formatMatrix(matrix), size, flags, border,
                           fillList(warp.fill, channels, "np.nan"),
                           channels == 1 ? ",))\n" : "))\n");
    return fmt::format("{}const cv::Matx23d matrix({});\ncv::Mat output;\ncv::warpAffine(image, "
                       "output, matrix, cv::Size{}, {},\n               {}, cv::Scalar({}));\n",
                       note, formatList(matrix.m, ", "), size, flags, border,
                       fillList(warp.fill, channels, "NAN"));
}

std::string pyTorchCode(const Job& job, const stage::Warp& given, const Warp& warp) {
    const Size source = job.source().pixels.size();
    const Index channels = job.outputShape().channels;
    // PyTorch has one reflection, and align_corners decides which of ours it is.
    const bool eitherWorks =
        warp.padding == WarpPadding::Constant || warp.padding == WarpPadding::Border;
    const bool aligned = eitherWorks ? given.convention == Convention::ThetaAligned
                                     : warp.padding == WarpPadding::Reflect101;
    const Affine theta =
        given.matrixAs(aligned ? Convention::ThetaAligned : Convention::Theta, source);
    const char* alignment = aligned ? "align_corners=True" : "align_corners=False";
    const auto sample = [&](const char* image, const char* padding) {
        return fmt::format("F.grid_sample({}, grid, mode=\"{}\", padding_mode=\"{}\", {})", image,
                           nameOf(warp.mode), padding, alignment);
    };

    const std::string code = fmt::format(
        "import torch\nimport torch.nn.functional as F\n\n# image is a float tensor: batch x "
        "channels x height x width.\n{}theta = image.new_tensor({}).expand(len(image), 2, 3)\ngrid "
        "= F.affine_grid(theta, [*image.shape[:2], {}, {}], {})\n",
        warp.mode == Interpolation::Nearest
            ? "# Exactly between two pixels, PyTorch takes the even one and Warplens the next.\n"
            : "",
        formatMatrix(theta), warp.outputSize.height, warp.outputSize.width, alignment);
    if (warp.padding == WarpPadding::Wrap)
        return fmt::format("{}# PyTorch cannot wrap, so fold the grid and wrap two pixels by "
                           "hand.\nsize = image.new_tensor([{}, {}])\ngrid = (torch.remainder(grid "
                           "+ 1, 2) - 1) * size / (size + 4)\noutput = {}\n",
                           code, source.width, source.height,
                           sample("F.pad(image, (2, 2, 2, 2), \"circular\")", "border"));
    if (warp.padding != WarpPadding::Constant)
        return fmt::format(
            "{}output = {}\n", code,
            sample("image", warp.padding == WarpPadding::Border ? "border" : "reflection"));
    if (std::all_of(warp.fill.begin(), warp.fill.end(), [](double value) { return value == 0; }))
        return fmt::format("{}output = {}\n", code, sample("image", "zeros"));
    return fmt::format(
        "{}# PyTorch fills with zeros only, so take the fill out and put it back.\nfill = "
        "image.new_tensor([{}]).view(1, -1, 1, 1)\noutput = {} + fill\n",
        code, fillList(warp.fill, channels, "torch.nan"), sample("image - fill", "zeros"));
}

} // namespace

const Step* onlyAffineWarp(const Job& job) {
    const Step* found = nullptr;
    for (const Step& step : job.steps()) {
        if (const auto* change = step.as<ValueChange>(); change && change->isIncidental)
            continue;
        if (std::exchange(found, &step) || !step.as<Warp>())
            return nullptr;
    }
    return job.outputLayout() == job.source().layout ? found : nullptr;
}

std::string singleWarpCode(const Job& job, const Step& step, CodeFlavour flavour) {
    const Warp& warp = *step.as<Warp>();
    const auto* typed = job.pipeline()[step.stage].as<stage::Warp>();
    const stage::Warp given =
        typed ? *typed : stage::Warp{warp.outputToSource, Convention::Inverse, warp.outputSize};
    return flavour == CodeFlavour::PyTorch
               ? pyTorchCode(job, given, warp)
               : openCvCode(job, given, warp, flavour == CodeFlavour::OpenCvPython);
}

std::string_view openCvName(Interpolation mode) {
    constexpr std::array kModes{"INTER_NEAREST", "INTER_LINEAR", "INTER_CUBIC"};
    return kModes[static_cast<int>(mode)];
}

std::string_view openCvName(WarpPadding padding) {
    constexpr std::array kBorders{"BORDER_CONSTANT", "BORDER_REPLICATE", "BORDER_REFLECT",
                                  "BORDER_REFLECT_101", "BORDER_WRAP"};
    return kBorders[static_cast<int>(padding)];
}

std::string fillList(const Fill& fill, Index channels, const char* notANumber) {
    std::string list;
    for (Index channel = 0; channel < channels; ++channel) {
        const double value = fillFor(fill, channel);
        list += (channel == 0 ? "" : ", ") + (std::isnan(value) ? notANumber : formatExact(value));
    }
    return list;
}

} // namespace warplens
