#include "app/document/snippets.h"

#include "app/document/job.h"
#include "app/document/session.h"
#include "app/io/write.h"
#include "app/resize/resize_code.h"
#include "app/text/matrix_text.h"
#include "app/text/numbers.h"

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

std::string fillList(const Job& job, Index channels, const char* notANumber) {
    std::string list;
    for (Index channel = 0; channel < channels; ++channel) {
        const double value = job.fill(channel);
        list += (channel == 0 ? "" : ", ") + (std::isnan(value) ? notANumber : formatExact(value));
    }
    return list;
}

std::string openCvCode(const Document& document, const Job& job, bool python) {
    constexpr std::array kModes{"INTER_NEAREST", "INTER_LINEAR", "INTER_CUBIC"};
    constexpr std::array kBorders{"BORDER_CONSTANT", "BORDER_REPLICATE", "BORDER_REFLECT",
                                  "BORDER_REFLECT_101", "BORDER_WRAP"};
    const Warp& warp = *job.warp();
    const bool forward = document.warp.convention == Convention::Forward;
    const Affine& matrix = forward ? document.warp.matrix : warp.outputToSource;
    const char* cv = python ? "cv2." : "cv::";
    const std::string flags = concat(cv, kModes[static_cast<int>(warp.mode)],
                                     forward ? "" : concat(" | ", cv, "WARP_INVERSE_MAP"));
    const std::string border = concat(cv, kBorders[static_cast<int>(warp.padding)]);
    const std::string size = concat('(', warp.outputSize.width, ", ", warp.outputSize.height, ')');
    // Spelt out, because OpenCV takes a single number as the first channel's alone.
    const Index channels = std::min<Index>(job.outputShape().channels, 4);
    const char* comment = python ? "# " : "// ";
    const std::string note = concat(
        comment, "image is height x width x channels. The fill is in RGB order.\n", comment,
        warp.arithmetic == Arithmetic::OpenCv4
            ? "OpenCV 5 no longer rounds coordinates, and may differ by a few levels.\n"
            : "OpenCV 4 rounds coordinates to 1/32 pixel, and may differ by a few levels.\n");

    if (python)
        return concat("import cv2\nimport numpy as np\n\n", note, "matrix = np.array(",
                      formatMatrix(matrix), ", dtype=np.float64)\n",
                      "output = cv2.warpAffine(image, matrix, ", size, ", flags=", flags,
                      ",\n                        borderMode=", border, ", borderValue=(",
                      fillList(job, channels, "np.nan"), channels == 1 ? ",))\n" : "))\n");
    return concat(note, "const cv::Matx23d matrix(", formatList(matrix.m, ", "),
                  ");\ncv::Mat output;\ncv::warpAffine(image, output, matrix, cv::Size", size, ", ",
                  flags, ",\n               ", border, ", cv::Scalar(",
                  fillList(job, channels, "NAN"), "));\n");
}

std::string pyTorchCode(const Document& document, const Job& job) {
    const Warp& warp = *job.warp();
    const Size source = job.source().pixels.size();
    const Index channels = job.outputShape().channels;
    // PyTorch has one reflection, and align_corners decides which of ours it is.
    const bool eitherWorks =
        warp.padding == WarpPadding::Constant || warp.padding == WarpPadding::Border;
    const bool aligned = eitherWorks ? document.warp.convention == Convention::ThetaAligned
                                     : warp.padding == WarpPadding::Reflect101;
    const Affine theta =
        document.warp.matrixAs(aligned ? Convention::ThetaAligned : Convention::Theta, source);
    const char* alignment = aligned ? "align_corners=True" : "align_corners=False";
    const auto sample = [&](const char* image, const char* padding) {
        return concat("F.grid_sample(", image, ", grid, mode=\"", nameOf(warp.mode),
                      "\", padding_mode=\"", padding, "\", ", alignment, ')');
    };

    const std::string code = concat(
        "import torch\nimport torch.nn.functional as F\n\n"
        "# image is a float tensor: batch x channels x height x width.\n",
        warp.mode == Interpolation::Nearest
            ? "# Exactly between two pixels, PyTorch takes the even one and Warplens the next.\n"
            : "",
        "theta = image.new_tensor(", formatMatrix(theta), ").expand(len(image), 2, 3)\n",
        "grid = F.affine_grid(theta, [*image.shape[:2], ", warp.outputSize.height, ", ",
        warp.outputSize.width, "], ", alignment, ")\n");
    if (warp.padding == WarpPadding::Wrap)
        return concat(
            code, "# PyTorch cannot wrap, so fold the grid and wrap two pixels by hand.\n",
            "size = image.new_tensor([", source.width, ", ", source.height, "])\n",
            "grid = (torch.remainder(grid + 1, 2) - 1) * size / (size + 4)\n",
            "output = ", sample("F.pad(image, (2, 2, 2, 2), \"circular\")", "border"), '\n');
    if (warp.padding != WarpPadding::Constant)
        return concat(
            code, "output = ",
            sample("image", warp.padding == WarpPadding::Border ? "border" : "reflection"), '\n');
    if (std::all_of(warp.fill.begin(), warp.fill.end(), [](double value) { return value == 0; }))
        return concat(code, "output = ", sample("image", "zeros"), '\n');
    return concat(code, "# PyTorch fills with zeros only, so take the fill out and put it back.\n",
                  "fill = image.new_tensor([", fillList(job, channels, "torch.nan"),
                  "]).view(1, -1, 1, 1)\noutput = ", sample("image - fill", "zeros"), " + fill\n");
}

std::string shellWord(const std::string& word) {
    const auto isSafe = [](unsigned char c) {
        return c < 128 &&
               (std::isalnum(c) != 0 ||
                std::string_view("_-+.,/:=").find(static_cast<char>(c)) != std::string_view::npos);
    };
    if (!word.empty() && std::all_of(word.begin(), word.end(), isSafe))
        return word;
    std::string quoted = "'";
    for (const char c : word)
        quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return quoted + '\'';
}

using Words = std::vector<std::string>;

Words readingOptions(const ReadOptions& reading) {
    Words words;
    const auto addIf = [&](bool wanted, const Words& more) {
        if (wanted)
            words.insert(words.end(), more.begin(), more.end());
    };
    const RawFormat raw = reading.raw.value_or(RawFormat{});
    addIf(reading.layout.has_value(), {"--layout", nameOf(reading.layout.value_or(Layout::HW))});
    addIf(reading.key.has_value(), {"--key=" + reading.key.value_or("")});
    addIf(reading.page != 1,
          {"--page", reading.page == ReadOptions::kAllPages ? "all" : concat(reading.page)});
    addIf(reading.ignoresOrientation, {"--ignore-orientation"});
    addIf(reading.paletteIndices, {"--palette-indices"});
    addIf(reading.raw.has_value(),
          {"--raw-type", raw.type.name(), "--raw-shape", formatShape(raw.dimensions)});
    addIf(raw.rowPitch > 0, {"--raw-pitch", concat(raw.rowPitch)});
    addIf(raw.offset > 0, {"--raw-offset", concat(raw.offset)});
    addIf(raw.bgr, {"--bgr"});
    return words;
}

Words warpOptions(const WarpSettings& warp) {
    Words words{"--matrix", formatMatrix(warp.matrix), "--convention", nameOf(warp.convention),
                "--mode",   nameOf(warp.mode),         "--padding",    nameOf(warp.padding)};
    if (warp.like)
        words = {"--like", nameOf(*warp.like)};
    for (const auto& [flag, box] : {std::pair("--crop=", warp.crop), {"--place=", warp.place}}) {
        if (warp.like && box)
            words.push_back(flag + formatBox(*box));
    }
    if (warp.like && warp.flip != Flip::None)
        words.insert(words.end(), {"--flip", nameOf(warp.flip)});
    if (warp.arithmetic != Arithmetic::Float)
        words.insert(words.end(), {"--arithmetic", nameOf(warp.arithmetic)});
    if (warp.padding == WarpPadding::Constant || warp.like)
        words.push_back("--fill=" + formatList(warp.fill));
    if (warp.size)
        words.insert(words.end(), {"--size", concat(*warp.size)});
    return words;
}

Words gridOptions(const GridSettings& grid) {
    const GridRecipe& recipe = grid.recipe;
    const bool plainFile = recipe.base == GridBase::File && !recipe.hasEdits() &&
                           !recipe.alignCorners && recipe.file.reading == ReadOptions{};
    Words words{"--grid",    plainFile ? recipe.file.path.string() : formatGridRecipe(recipe),
                "--mode",    nameOf(grid.options.mode),
                "--padding", nameOf(grid.options.padding)};
    if (plainFile)
        words.insert(words.end(), {"--grid-units", nameOf(recipe.units)});
    if (grid.options.alignCorners)
        words.emplace_back("--align-corners");
    return words;
}

Words sliceOptions(const SliceSettings& slice) {
    Words words{"--tile", slice.automatic ? "auto" : concat(slice.manual.tile), "--order",
                nameOf(slice.order)};
    if (!slice.automatic)
        words.insert(words.end(), {"--overlap", formatList(std::array{slice.manual.overlapX,
                                                                      slice.manual.overlapY})});
    if (slice.pad)
        words.insert(words.end(), {"--pad", "--fill=" + formatList(slice.fill)});
    return words;
}

} // namespace

std::string warpCode(const Document& document, CodeFlavour flavour) {
    Document asWarp = document;
    asWarp.operation = OperationKind::Warp;
    const Job job(asWarp);
    if (job.resize())
        return resizeCode(*job.resize(), job.source().pixels.size(), job.outputShape().size());
    if (asWarp.warp.like) {
        asWarp.warp.matrix = job.warp()->outputToSource;
        asWarp.warp.convention = Convention::Inverse;
    }
    return flavour == CodeFlavour::PyTorch
               ? pyTorchCode(asWarp, job)
               : openCvCode(asWarp, job, flavour == CodeFlavour::OpenCvPython);
}

std::string commandLine(const Document& shown) {
    const Document document = withVariant(shown, shown.sides[0].activeVariant());
    constexpr std::array kCommands{"warp", "sample", "slice"};
    const Job job(document);
    Words words = job.warp()   ? warpOptions(document.warp)
                  : job.grid() ? gridOptions(document.grid)
                               : sliceOptions(document.slice);
    words.insert(words.begin(),
                 {kCommands[static_cast<int>(document.operation)], document.source.path.string()});
    const Words reading = readingOptions(document.source.reading);
    words.insert(words.end(), reading.begin(), reading.end());
    if (document.rounding != Rounding::Round && !job.sheet())
        words.insert(words.end(), {"--rounding", nameOf(document.rounding)});
    if (document.sides[0].backend && !job.resize())
        words.insert(words.end(), {"--backend", nameOf(document.sides[0].backend)});
    // A name that starts with a dash would be taken for an option.
    const std::string output = suggestedOutputName(document);
    words.insert(words.end(), {"-o", output.starts_with('-') ? "./" + output : output});

    std::string command = "warplens-cli";
    for (const std::string& word : words)
        command += ' ' + shellWord(word);
    return command;
}

std::string suggestedOutputName(const Document& document) {
    const Job job(document);
    if (job.sheet())
        return document.source.stem() + "_tiles";
    const Image& source = job.source();
    const Shape& shape = job.outputShape();
    const std::string extension = source.facts.isArray ? ".npy"
                                  : job.outputType() == source.pixels.type()
                                      ? losslessExtension(source, shape.size())
                                      : losslessExtension(job.outputType(), shape);
    return concat(document.source.stem(), job.warp() ? "_warped" : "_sampled", extension);
}

} // namespace warplens
