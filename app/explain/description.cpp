#include "app/explain/description.h"

#include "app/explain/answer.h"
#include "app/explain/residual_hints.h"
#include "app/explain/value_fit.h"
#include "app/export/code.h"
#include "app/text/format.h"
#include "gpu/core/contains.h"
#include "gpu/core/number_text.h"

namespace warplens::explain {
namespace {

using Words = Ties::Words;

void note(Words& words, const std::string& word) {
    if (!contains(words, word))
        words.push_back(word);
}

std::string joined(const Words& words, const char* last = " or ") {
    std::string text;
    for (std::size_t i = 0; i < words.size(); ++i)
        text += (i == 0 ? "" : i + 1 == words.size() ? last : ", ") + words[i];
    return text;
}

void notePaddings(const Evidence& evidence, const Sampling& sampling, Words& paddings) {
    if (sampling.grid())
        return note(paddings, nameOf(sampling.grid()->options.padding));
    const Size source = evidence.source.size();
    const Size output = evidence.theirs.size();
    bool unread = !Zones(sampling, source).readsPadding(output);
    if ((sampling.warp() && sampling.warp()->edge) || (sampling.resize() && !unread))
        return note(paddings, "hard");
    if (sampling.resize() &&
        (sampling.filter() == Filter::Bilinear || sampling.filter() == Filter::Bicubic)) {
        // A resize repeats the edge of what it takes, where its taps reach that far.
        const auto mode = static_cast<Interpolation>(sampling.filter());
        const Sampling asWarp{warpBy(sampling.matrix().value_or(Affine{}), output, mode),
                              -1.0 / 16};
        unread = !Zones(asWarp, source).readsPadding(output);
    }
    if (unread) {
        for (const WarpPadding padding : choicesOf<WarpPadding>())
            note(paddings, nameOf(padding));
        return;
    }
    const WarpPadding padding = sampling.warp() ? sampling.warp()->padding : WarpPadding::Border;
    note(paddings, nameOf(padding));
    // Nearest never blends, so it may as well have been resized and then padded.
    if (padding == WarpPadding::Constant && sampling.filter() == Filter::Nearest &&
        sampling.matrix() && isUpright(*sampling.matrix()))
        note(paddings, "hard");
}

std::string arithmeticOf(const Candidate& fit) {
    const Sampling& sampling = fit.sampling;
    if (sampling.warp())
        return nameOf(sampling.warp()->arithmetic);
    const bool fixed = sampling.hasIntegerArithmetic() && fit.rounding == Rounding::Round &&
                       sampling.filter() != Filter::Nearest && sampling.filter() != Filter::Area;
    return fixed ? "fixed-point" : "float";
}

void noteBehaviours(const Evidence& evidence, const Sampling& sampling, Words& behaviours) {
    const Size source = evidence.source.size();
    if (const PlacedResize* resize = sampling.resize()) {
        note(behaviours, std::string(resize->spec().name));
        if (resize->spec().name == ResizeMethod{}.like && resize->takesWholeSource() &&
            !resize->turn && resize->to != Box::whole(evidence.outputSize) &&
            resize->to == letterboxPlace(source, evidence.outputSize))
            note(behaviours, std::string(kPaddedLetterbox));
    } else if (const stage::Warp* warp = sampling.warp();
               warp && warp->mode == Interpolation::Bilinear && !warp->edge &&
               Zones(sampling, source).readsPadding(evidence.outputSize) &&
               warp->padding == WarpPadding::Constant &&
               sampling.matrix() == letterboxMatrix(source, evidence.outputSize)) {
        note(behaviours, std::string(stage::Letterbox::kAsWarp));
    }
}

Ties tiesOf(const Evidence& evidence, const std::vector<Candidate>& fits) {
    Ties ties;
    for (const Candidate& fit : fits) {
        note(ties.mode, nameOf(fit.sampling.filter()));
        notePaddings(evidence, fit.sampling, ties.padding);
        note(ties.arithmetic, arithmeticOf(fit));
        note(ties.rounding, nameOf(fit.rounding));
        note(ties.channelOrder, fit.values.reversed ? "reversed" : "same");
        if (evidence.channels() == 1)
            note(ties.channelOrder, "reversed");
        noteBehaviours(evidence, fit.sampling, ties.behaviours);
        if (const GridReading* grid = fit.sampling.grid()) {
            note(ties.alignCorners, grid->options.alignCorners ? "true" : "false");
            note(ties.gridUnits, nameOf(grid->recipe.units));
        }
    }
    return ties;
}

std::string numbersText(const std::vector<double>& values) {
    Words words;
    for (const double value : values)
        words.push_back(formatNumber(value, 5));
    if (std::equal(words.begin() + 1, words.end(), words.begin()))
        return words.front();
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    return values.size() <= 4 ? '(' + joined(words, ", ") + ')'
                              : fmt::format("{} to {} by channel", formatNumber(*least, 3),
                                            formatNumber(*most, 3));
}

/// Such as "bilinear, constant fill 128, channels reversed, divided by 255".
std::string recipeText(const Evidence& evidence, const Candidate& fit, const Ties& ties) {
    // A picture that is only moved by whole pixels is the same under all of them.
    constexpr std::size_t kMostNamedModes = 4;
    Words parts{ties.mode.size() > kMostNamedModes ? "any filter" : joined(ties.mode)};
    if (ties.arithmetic == Words{"opencv4"})
        parts.front() += " as OpenCV 4 computes it";
    if (const stage::Warp* warp = fit.sampling.warp(); warp && warp->isPerspective())
        parts.emplace_back("in perspective");
    if (const stage::Warp* warp = fit.sampling.warp();
        warp && warp->cubicCoefficient != kUsualCubicCoefficient)
        parts.front() += fmt::format(" with a = {:g}", warp->cubicCoefficient);
    if (const PlacedResize* resize = fit.sampling.resize(); resize && resize->earlier)
        parts.front() += ", in two resizes";
    if (const PlacedResize* resize = fit.sampling.resize(); resize && resize->turn)
        parts.push_back(fmt::format("turned by {}°", nameOf(*resize->turn)));
    if (const PlacedResize* resize = fit.sampling.resize(); resize && resize->flip)
        parts.push_back(fmt::format("flipped {}", flipText(resize->flip->axes)));
    if (ties.alignCorners.size() == 1)
        parts.push_back("align_corners " + ties.alignCorners.front());
    const std::string fill = fit.fill.empty() ? "" : numbersText(fillInOutputOrder(fit));
    if (ties.padding == Words{"hard", "constant"} || ties.padding == Words{"constant", "hard"})
        parts.push_back("padded with " + fill);
    else if (ties.padding == Words{"hard"})
        parts.push_back("padded with " + fill + " and no blending at the edge");
    else if (ties.padding == Words{"constant"})
        parts.push_back("constant fill " + fill);
    else if (ties.padding.size() < (fit.sampling.grid() ? 3 : 5))
        parts.push_back(joined(ties.padding) + " padding");
    if (evidence.hasIntegerSource() && ties.rounding.size() == 1)
        parts.emplace_back(
            std::array{"rounded", "truncated", "not rounded"}[static_cast<int>(fit.rounding)]);
    if (fit.clampsOvershoot)
        parts.emplace_back("overshoot clamped");
    if (ties.channelOrder == Words{"reversed"})
        parts.emplace_back("channels reversed");
    if (const std::optional<Quantising>& steps = fit.values.quantising)
        parts.push_back(
            fmt::format("normalised, and quantised with the scale {:g} and the zero point {:g}",
                        steps->scale, steps->zero));
    else if (const auto known = knownNormalisation(evidence, fit.values, 0.05); !known)
        parts.push_back(fmt::format("times {} plus {}", numbersText(fit.values.gain),
                                    numbersText(fit.values.bias)));
    else if (!known->name.empty())
        parts.push_back(known->name);
    return joined(parts, ", ");
}

std::string stepsText(const PlacedResize& resize) {
    std::string resized =
        fmt::format("resized to {}{}",
                    resize.earlier ? fmt::format("{} and then to ", resize.earlier->size) : "",
                    resize.to.size());
    if (!resize.flip)
        return resized;
    const std::string flipped = fmt::format("flipped {}", flipText(resize.flip->axes));
    return resize.flip->comesFirst ? flipped + ", then " + resized : resized + ", then " + flipped;
}

std::string resizeCode(const Evidence& evidence, const PlacedResize& resize, const Fill& fill) {
    const Library library = resize.spec().library;
    const Pipeline stages =
        resize.stages(evidence.outputSize, storableFill(evidence, fill), Rounding::Round);
    const bool isOneCall = stages.size() == 1 && stages.front().as<stage::Resize>() &&
                           !resize.scale && library <= Library::Pillow;
    if (isOneCall)
        return resizeCall(resize.spec(), resize.to.size());
    const bool isTorch = library == Library::Torch || library == Library::Torchvision;
    // PyTorch's own resizes are given floats.
    const Tensor& source = library == Library::Torch ? evidence.floatSource : evidence.source;
    const Job job(std::make_shared<const Image>(Image::of(source)), stages);
    return std::string(
        trimmed(pipelineCode(job, isTorch ? CodeFlavour::PyTorch : CodeFlavour::OpenCvPython)));
}

/// The first few, as a dozen libraries share a plain bilinear resize.
std::string librariesText(Words names) {
    constexpr std::size_t kMostNamed = 4;
    if (names.size() > kMostNamed) {
        names.resize(kMostNamed);
        names.emplace_back("others");
    }
    return joined(names);
}

/// A library and a precision are stated only as far as the verdict bears them out.
void addResize(const Evidence& evidence, const Candidate& fit, Explanation& result) {
    const PlacedResize& resize = *fit.sampling.resize();
    const Box& to = resize.to;
    const bool isExact = result.verdict == Conclusion::Explained;
    const std::string source = resize.turn ? "The turned source" : "The source";
    result.findings.push_back(
        {fmt::format("{} {}{}{}.",
                     resize.takesWholeSource()
                         ? source + " is"
                         : fmt::format("{}'s {} pixels from ({}, {}) are", source,
                                       resize.from.size(), resize.from.x0, resize.from.y0),
                     stepsText(resize),
                     to == Box::whole(evidence.outputSize)
                         ? ""
                         : fmt::format(" and put at ({}, {})", to.x0, to.y0),
                     result.hasFit() ? fmt::format(", {}as by {}", isExact ? "" : "much ",
                                                   librariesText(result.ties.behaviours))
                                     : ""),
         {},
         result.hasFit() ? resizeCode(evidence, resize, fit.fill) : ""});
    if (!resize.takesWholeSource() && resize.from.x0 + resize.from.y0 == 0 && to.x0 == 0 &&
        to.y0 == 0 && !fit.fill.empty())
        result.findings.push_back({"The same pixels come of resizing more, and never writing the "
                                   "rest, as when a launch's size is rounded down."});
}

void addMatrix(const Sampling& sampling, Explanation& result) {
    const Homography matrix = sampling.mapping().value_or(Homography{});
    const int digits = result.hasFit() ? 8 : 3;
    Words rows;
    for (int first = 0; first < (matrix.isAffine() ? 6 : 9); first += 3) {
        const auto at = [&](int k) {
            const double value = matrix.m[first + k];
            return formatNumber(first == 6 ? value : std::round(value * 1e8) / 1e8 + 0.0, digits);
        };
        rows.push_back(fmt::format("[{}, {}, {}]", at(0), at(1), at(2)));
    }
    // Where nothing is resized every library fits, and their names would say nothing.
    const bool onlyShifts = matrix.isAffine() && matrix.m[0] == 1 && matrix.m[4] == 1;
    const Words behaviours = onlyShifts ? Words{} : result.ties.behaviours;
    result.findings.push_back(
        {!result.hasFit()
             ? "The nearest fit's matrix, from output to source pixels:"
             : fmt::format(
                   "The matrix that is applied, from output to source pixels{}{}",
                   sampling.estimated
                       ? fmt::format(", estimated to {} px", formatNumber(sampling.slack, 1))
                       : "",
                   behaviours.empty() ? ":" : fmt::format(", as in {}:", joined(behaviours))),
         {},
         fmt::format("inverse = [{}]", joined(rows, ", "))});
    if (matrix.topRows().determinant() < 0)
        result.findings.push_back({"The picture is mirrored, as by a flip or a transposition."});
}

std::string remainderText(const Remainder& remainder) {
    Words parts;
    if (remainder.withinALevel)
        parts.emplace_back("within one level");
    if (remainder.coarseCoordinates)
        parts.emplace_back("what coordinates in steps of 1/32 px lose");
    if (remainder.rimPixels > 0)
        parts.push_back(fmt::format("{} on the rim", countOf(remainder.rimPixels, "pixel")));
    return joined(parts, ", and ");
}

void addTies(const Evidence& evidence, const Candidate& fit, const Ties& ties,
             std::vector<Finding>& findings) {
    Words open;
    if (ties.mode.size() > 1)
        open.push_back("the mode (" + joined(ties.mode) + ')');
    if (ties.padding.size() >= (fit.sampling.grid() ? 3 : 5))
        open.emplace_back("the padding, which is never sampled");
    else if (ties.padding.size() > 1)
        open.push_back("the padding (" + joined(ties.padding) + ')');
    if (ties.arithmetic.size() > 1)
        open.push_back("the arithmetic (" + joined(ties.arithmetic) + ')');
    if (ties.rounding.size() > 1)
        open.push_back("the rounding (" + joined(ties.rounding) + ')');
    if (ties.channelOrder.size() > 1 && evidence.channels() > 1)
        open.emplace_back("the channel order, which a grey picture hides");
    if (ties.alignCorners.size() > 1)
        open.emplace_back("align_corners");
    if (!open.empty())
        findings.push_back({"These pixels cannot decide " + joined(open, ", or ") + '.'});
}

Explanation described(const Evidence& evidence, const Pipeline& front, Conclusion verdict,
                      const std::vector<Candidate>& fits, Residual& residual) {
    const Candidate& fit = fits.front();
    Explanation result{
        verdict,
        {},
        {},
        answerOf(evidence, fit, front),
        tiesOf(evidence, fits),
        {},
        std::move(residual.map),
        residual.largest,
        residual.rms,
        std::max(residual.largest, (verdict == Conclusion::Explained ? 16 : 1) * evidence.level)};
    result.summary = recipeText(evidence, fit, result.ties);
    if (fit.sampling.resize())
        addResize(evidence, fit, result);
    else if (fit.sampling.warp())
        addMatrix(fit.sampling, result);
    return result;
}

} // namespace

Fill fillInOutputOrder(const Candidate& fit) {
    Fill fill;
    for (Index channel = 0; channel < std::ssize(fit.fill); ++channel)
        fill.push_back(fit.fill[fit.values.partnerOf(channel)]);
    return fill;
}

Explanation describeMatch(const Evidence& evidence, const Pipeline& front, const Match& match) {
    Residual residual = residualOf(evidence, match.fits.front());
    const bool isClose = match.remainder.any();
    Explanation result = described(
        evidence, front, isClose ? Conclusion::Close : Conclusion::Explained, match.fits, residual);
    result.defects = match.defects;
    result.summary =
        isClose ? fmt::format("Close: {}. What is left is {}.", result.summary,
                              remainderText(match.remainder))
                : fmt::format("Explained, {}: {}.",
                              match.defects.empty() ? "on every pixel" : "apart from local damage",
                              result.summary);
    addTies(evidence, match.fits.front(), result.ties, result.findings);
    return result;
}

Explanation describeNearest(const Evidence& evidence, const Pipeline& front,
                            const Candidate& nearest,
                            const std::optional<std::vector<Finding>>& known) {
    Residual residual = residualOf(evidence, nearest);
    const std::vector<Finding> hints = known ? *known : hintsFrom(evidence, nearest, residual);
    Explanation result = described(evidence, front, Conclusion::Unexplained, {nearest}, residual);
    const auto levels = [&](double error) { return formatNumber(error / evidence.level, 3); };
    const std::string largest = levels(result.largestError);
    result.findings.insert(
        result.findings.begin(),
        {fmt::format(
            "The nearest fit is {}. It is off by up to {}{}, and by {} in the root mean square.",
            result.summary, largest, largest == "1" ? " level" : " levels",
            levels(result.rmsError))});
    result.findings.insert(result.findings.begin() + (known ? 0 : 1), hints.begin(), hints.end());
    result.summary =
        known ? "The difference lies in the colours. No pipeline gives these very pixels."
              : "Not explained: nothing that Warplens knows gives these pixels.";
    return result;
}

} // namespace warplens::explain
