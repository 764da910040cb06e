#include "app/explain/causes.h"

#include "app/explain/description.h"
#include "app/explain/mistakes.h"
#include "app/export/code.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

namespace warplens::explain {
namespace {

/// An estimated matrix counts as a known one within this, in source pixels. It also covers a matrix
/// that was printed with four decimals.
constexpr double kSameMatrix = 0.05;
constexpr double kAliasingShrink = 1.5;

std::string pixelsText(double pixels) {
    return formatNumber(std::round(pixels * 1000) / 1000, 4);
}

/// Such as "0.5 px left and 0.5 px up".
std::string directionText(Point shift) {
    const auto part = [](double by, const char* less, const char* more) {
        return std::abs(by) < 0.005
                   ? ""
                   : fmt::format("{} px {}", pixelsText(std::abs(by)), by < 0 ? less : more);
    };
    const std::string across = part(shift.x, "left", "right");
    const std::string down = part(shift.y, "up", "down");
    return fmt::format("{}{}{}", across, across.empty() || down.empty() ? "" : " and ", down);
}

struct Displacement {
    Point atCentre;
    double largest;
    bool uniform;

    Displacement(const Affine& applied, const Affine& right, Size output)
        : atCentre{applied(centreOf(output)).x - right(centreOf(output)).x,
                   applied(centreOf(output)).y - right(centreOf(output)).y},
          largest(distanceBetween(applied, right, output)),
          uniform(distanceBetween(applied, Affine::translation(atCentre.x, atCentre.y) * right,
                                  output) < kSameMatrix / 2) {}

    [[nodiscard]] std::string text() const {
        return uniform
                   ? fmt::format("Every sample is taken {} of its place in the source.",
                                 directionText(atCentre))
                   : fmt::format("Samples are taken up to {} px from their place in the source.",
                                 pixelsText(largest));
    }
};

void addMatrixCauses(const Evidence& evidence, const stage::Warp& meant, const Match& match,
                     std::vector<Finding>& findings) {
    const Size source = evidence.source.size();
    const Size output = evidence.outputSize;
    const auto wasApplied = [&](const Affine& matrix) {
        return std::any_of(match.fits.begin(), match.fits.end(), [&](const Candidate& fit) {
            const bool rough = fit.sampling.estimated || fit.sampling.resize();
            return distanceBetween(fit.sampling.matrix().value_or(Affine{}), matrix, output) <
                   (rough ? kSameMatrix : 1e-6);
        });
    };
    const Affine right = toOutputToSource(meant.matrix, meant.convention, source, output);
    const Displacement off(match.fits.front().sampling.matrix().value_or(right), right, output);
    if (wasApplied(right) || off.largest < kSameMatrix / 10) {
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
    if (off.uniform)
        findings.push_back({"An offset. " + off.text(), "offset",
                            shiftedMatrixCode(meant, off.atCentre, source, output)});
    else
        findings.push_back({"Another matrix is applied than the one you meant, and none of the "
                            "usual mistakes leads to it. " +
                                off.text(),
                            "other-matrix"});
}

/// Without a matrix, the libraries' defaults stand for what was meant; so these are no causes.
void addAnchoringNote(const Evidence& evidence, const Match& match,
                      std::vector<Finding>& findings) {
    const PlacedResize* resize = match.fits.front().sampling.resize();
    if (!resize)
        return;
    const Anchoring anchoring = resize->spec->anchoring;
    for (const Candidate& fit : match.fits) {
        if (fit.sampling.resize() && fit.sampling.resize()->spec->anchoring == Anchoring::Centres)
            return;
    }
    const Displacement off(outputToSourceOf(*resize, anchoring),
                           outputToSourceOf(*resize, Anchoring::Centres), evidence.outputSize);
    const bool corners = anchoring == Anchoring::Corners;
    findings.push_back(
        {fmt::format(
             "{}{}",
             corners ? "The corner pixels are aligned, which cv::resize and Pillow never do. "
                     : "This nearest takes floor(x × scale), and not the pixel under the centre "
                       "as Pillow's does. ",
             off.text()),
         {},
         resizeCall(resizeNamed(corners ? "torch-bilinear" : "torch-nearest-exact"),
                    resize->to.size())});
}

void addGridCauses(const GridRecipe& given, const Match& match, std::vector<Finding>& findings) {
    const GridReading& reading = *match.fits.front().sampling.grid();
    if (reading.swapsAxes)
        findings.push_back({"x and y are swapped: the grid's pairs are read as (y, x).",
                            "swapped-axes", "grid = grid.flip(-1)"});
    if (std::none_of(match.fits.begin(), match.fits.end(), [&](const Candidate& fit) {
            return fit.sampling.grid()->units == given.units;
        }))
        findings.push_back({fmt::format("The grid is read as {}, not as {}.", nameOf(reading.units),
                                        nameOf(given.units)),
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
    const auto matrix = match.fits.front().sampling.matrix();
    if (!matrix || !match.fits.front().sampling.isUpright() ||
        std::any_of(match.fits.begin(), match.fits.end(), [](const Candidate& fit) {
            return fit.sampling.filter() == Filter::Area ||
                   fit.sampling.filter() == Filter::Antialias;
        }))
        return;
    const double shrink = std::max(std::abs(matrix->m[0]), std::abs(matrix->m[4]));
    if (shrink < kAliasingShrink)
        return;
    const PlacedResize* resize = match.fits.front().sampling.resize();
    // A warp may also pad or crop, so the output's size is not always the one to resize to.
    const auto shrunk = [](Index length, double by) {
        return std::max<Index>(1, std::llround(static_cast<double>(length) / std::abs(by)));
    };
    const Size source = evidence.source.size();
    const Size size =
        resize ? resize->to.size()
               : Size{shrunk(source.width, matrix->m[0]), shrunk(source.height, matrix->m[4])};
    findings.push_back({fmt::format("There is no antialiasing: the image shrinks {} times, and the "
                                    "filter does not widen to match. That is a fault if training "
                                    "resized with Pillow or torchvision, which antialias.",
                                    formatNumber(shrink, 3)),
                        "missing-antialiasing",
                        resizeCall(resizeNamed("torch-bilinear-antialias"), size)});
}

} // namespace

std::vector<Finding> causesOf(const Evidence& evidence, const Question& question,
                              const Match& match) {
    std::vector<Finding> findings;
    if (question.grid)
        addGridCauses(*question.grid, match, findings);
    else if (question.meant)
        addMatrixCauses(evidence, *question.meant, match, findings);
    else
        addAnchoringNote(evidence, match, findings);
    for (const Box& box : match.defects)
        findings.push_back(
            {fmt::format("Local damage: the block of {} from ({}, {}) does not follow the rest. "
                         "Check the kernel's bounds and launch size there.",
                         box.size(), box.x0, box.y0),
             "defect"});
    addValueCauses(match, findings);
    addAliasingCause(evidence, match, findings);
    return findings;
}

} // namespace warplens::explain
