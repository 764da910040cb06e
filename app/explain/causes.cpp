#include "app/explain/causes.h"

#include "app/explain/description.h"
#include "app/explain/displacement.h"
#include "app/explain/geometry_departure.h"
#include "app/explain/mistakes.h"
#include "app/export/code.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

namespace warplens::explain {
namespace {

void addMatrixCauses(const Evidence& evidence, const stage::Warp& meant, const Match& match,
                     std::vector<Finding>& findings) {
    const Size source = evidence.source.size();
    const Size output = evidence.outputSize;
    const auto wasApplied = [&](const auto& matrix) {
        return std::any_of(match.fits.begin(), match.fits.end(), [&](const Candidate& fit) {
            const bool rough = fit.sampling.estimated || fit.sampling.resize();
            return distanceBetween(fit.sampling.mapping().value_or(Homography{}), matrix, output) <
                   (rough ? limits::kSameMatrix : 1e-6);
        });
    };
    stage::Warp sized = meant;
    sized.size = output;
    const Homography right = sized.wholeOutputToSource(source);
    const Displacement off(match.fits.front().sampling.mapping().value_or(right), right,
                           Box::whole(output));
    if (wasApplied(right) || off.largest < limits::kSameMatrix / 10) {
        findings.push_back({"The samples are taken where your matrix puts them."});
        return;
    }
    const std::size_t before = findings.size();
    for (const Mistake& mistake : mistakesOf(meant, source, output)) {
        const bool named = findings.size() > before && findings.back().cause == mistake.cause;
        if (!named && wasApplied(mistake.outputToSource))
            findings.push_back(
                {fmt::format("{}{} {}",
                             findings.size() > before ? "Or, with the same pixels: " : "",
                             mistake.text, off.text()),
                 mistake.cause, mistake.fix});
    }
    if (findings.size() > before)
        return;
    if (off.isUniform && !meant.isPerspective())
        findings.push_back({"An offset. " + off.text(), "offset",
                            shiftedMatrixCode(meant, off.atCentre, source, output)});
    else
        findings.push_back({"Another matrix is applied than the one you meant, and none of the "
                            "usual mistakes leads to it. " +
                                off.text(),
                            "other-matrix"});
}

void addGridCauses(const GridRecipe& given, const Match& match, std::vector<Finding>& findings) {
    const GridReading& reading = *match.fits.front().sampling.grid();
    if (reading.recipe.alignCorners != given.alignCorners) {
        const char* made = reading.options.alignCorners ? "False" : "True";
        findings.push_back(
            {fmt::format(
                 "align_corners is mixed up: the grid is normalised for {}, and sampled with {}.",
                 made, reading.options.alignCorners ? "True" : "False"),
             "align-corners",
             fmt::format("output = F.grid_sample(image, grid, align_corners={})", made)});
    }
    if (reading.shift != 0)
        findings.push_back(
            {fmt::format(
                 "A half-pixel offset: every sample is taken 0.5 px {} of the grid's point.",
                 reading.shift < 0 ? "left and up" : "right and down"),
             "half-pixel",
             "x = ((grid_x + 1) * width - 1) / 2  # with pixel centres on whole numbers"});
    if (reading.swapsAxes)
        findings.push_back({"x and y are swapped: the grid's pairs are read as (y, x).",
                            "swapped-axes", "grid = grid.flip(-1)"});
    if (std::none_of(match.fits.begin(), match.fits.end(), [&](const Candidate& fit) {
            return fit.sampling.grid()->recipe.units == given.units;
        }))
        findings.push_back({fmt::format("The grid is read as {}, not as {}.",
                                        nameOf(reading.recipe.units), nameOf(given.units)),
                            "grid-units",
                            "grid = (2 * pixels + 1) / pixels.new_tensor([width, height]) - 1  # "
                            "what grid_sample takes"});
}

void addValueCauses(const Match& match, std::vector<Finding>& findings) {
    const auto all = [&](const auto& test) {
        return std::all_of(match.fits.begin(), match.fits.end(), test);
    };
    if (all([](const Candidate& fit) { return fit.rounding == Rounding::Truncate; }))
        findings.push_back(
            {"Values are truncated, not rounded, which darkens them by half a level on average.",
             "truncation", "pixel = (uint8_t)fminf(fmaxf(value + 0.5f, 0.0f), 255.0f);"});
    const Candidate& first = match.fits.front();
    const Fill fill = fillInOutputOrder(first);
    // A fill that is the channels' mean, say, has no zeros.
    if (fill.size() >= 3 &&
        all([&](const Candidate& fit) { return fillInOutputOrder(fit) == fill; }) &&
        std::count(fill.begin(), fill.end(), 0.0) == std::ssize(fill) - 1) {
        const std::string value =
            formatNumber(*std::find_if(fill.begin(), fill.end(), [](double v) { return v != 0; }));
        findings.push_back(
            {fmt::format("The fill {} is in one channel only, and 0 in the others. OpenCV takes a "
                         "single number as the first channel's alone.",
                         value),
             "fill-one-channel",
             fmt::format("borderValue=({}, {}, {})  # cv::Scalar::all({}) in C++", value, value,
                         value, value)});
    }
}

void addAliasingCause(const Evidence& evidence, const Match& match,
                      std::vector<Finding>& findings) {
    const Sampling& sampling = match.fits.front().sampling;
    const auto matrix = sampling.matrix();
    const Size output = evidence.outputSize;
    // Detectors pad, and are trained without antialiasing.
    if (!matrix || !isUpright(*matrix) || matrix->m[0] < 0 || matrix->m[4] < 0 ||
        std::any_of(match.fits.begin(), match.fits.end(), [](const Candidate& fit) {
            return fit.sampling.filter() == Filter::Area ||
                   fit.sampling.filter() == Filter::Antialias;
        }))
        return;
    const Point first = (*matrix)({-0.5, -0.5});
    const Point last = (*matrix)(
        {static_cast<double>(output.width) - 0.5, static_cast<double>(output.height) - 0.5});
    const double shrink = std::max(matrix->m[0], matrix->m[4]);
    const Size source = evidence.source.size();
    if (shrink < limits::kAliasingShrink ||
        std::min(depthIn(source, (*matrix)({0, 0})),
                 depthIn(source, (*matrix)(pointOf({output.width - 1, output.height - 1})))) < -1)
        return;
    const auto edge = [](double at, Index length) {
        return formatNumber(
            std::clamp(std::round((at + 0.5) * 1e4) / 1e4, 0.0, static_cast<double>(length)), 9);
    };
    const bool takesAll = std::max(first.x, first.y) < shrink / 2 &&
                          std::max(static_cast<double>(source.width - 1) - last.x,
                                   static_cast<double>(source.height - 1) - last.y) < shrink / 2;
    findings.push_back(
        {fmt::format(
             "There is no antialiasing: the image shrinks {} times, and the filter does not "
             "widen to match. That is a fault if training resized with Pillow or "
             "torchvision, which antialias.",
             formatNumber(shrink, 3)),
         "missing-antialiasing",
         takesAll
             ? resizeCall(resizeNamed("torch-bilinear-antialias"), output)
             : fmt::format("np.asarray(Image.fromarray(image).resize(({}, {}), Image.BILINEAR, "
                           "box=({}, {}, {}, {})))",
                           output.width, output.height, edge(first.x, source.width),
                           edge(first.y, source.height), edge(last.x, source.width),
                           edge(last.y, source.height))});
}

void addEdgeCause(const Match& match, std::vector<Finding>& findings) {
    const stage::Warp* warp = match.fits.front().sampling.warp();
    // A range test at the edge pixels' centres or beyond them is a custom, and no fault.
    if (warp && warp->edge &&
        std::min(warp->edge->before, warp->edge->after) < -limits::kSameMatrix)
        findings.push_back(
            {fmt::format(
                 "A fault at the rim: the range test is too strict, and gives the fill to samples "
                 "that lie up to {:g} px inside the source.",
                 -std::min(warp->edge->before, warp->edge->after)),
             "edge", "if (u < 0 || v < 0 || u > width - 1 || v > height - 1) return fill;"});
    else if (match.remainder.rimPixels > 0)
        findings.push_back(
            {fmt::format("A fault at the rim: {} where the source ends follow no usual "
                         "padding. Check the range test and the clamping of the taps.",
                         countOf(match.remainder.rimPixels, "pixel")),
             "edge"});
}

} // namespace

std::vector<Finding> plainFaultsOf(const Question& question, const Match& match) {
    std::vector<Finding> findings;
    const Sampling& sampling = match.fits.front().sampling;
    const int stored = question.source->facts.orientation;
    if (const auto mapping = sampling.mapping();
        mapping && stored != 1 && orientationOf(*mapping) == stored)
        findings.push_back(
            {fmt::format("The file's EXIF orientation, {}, is ignored, so the picture is {}.",
                         stored, orientationText(stored)),
             "orientation", "image = ImageOps.exif_transpose(Image.open(path))"});
    if (question.grid && sampling.grid())
        addGridCauses(*question.grid, match, findings);
    for (const Box& box : match.defects)
        findings.push_back(
            {fmt::format("Local damage: the block of {} from ({}, {}) does not follow the rest. "
                         "Check the kernel's bounds and launch size there.",
                         box.size(), box.x0, box.y0),
             "defect"});
    addEdgeCause(match, findings);
    return findings;
}

std::vector<Finding> causesOf(const Evidence& evidence, const Question& question,
                              const Match& match) {
    std::vector<Finding> findings;
    if (question.matrix && !question.grid)
        addMatrixCauses(evidence, *question.matrix, match, findings);
    for (const Finding& fault : plainFaultsOf(question, match))
        findings.push_back(fault);
    addValueCauses(match, findings);
    addAliasingCause(evidence, match, findings);
    return findings;
}

} // namespace warplens::explain
