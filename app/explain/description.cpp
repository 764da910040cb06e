#include "app/explain/description.h"

#include "app/explain/answer.h"
#include "app/explain/residual_hints.h"
#include "app/explain/value_fit.h"
#include "app/export/code.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

namespace warplens::explain {
namespace {

using Words = Ties::Words;

void note(Words& words, const std::string& word) {
    if (std::find(words.begin(), words.end(), word) == words.end())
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
    const bool allInside = Zones(sampling, source).allInside(evidence.theirs.size());
    if (sampling.hardEdge || (sampling.resize() && !allInside))
        return note(paddings, "hard");
    bool unread = allInside;
    if (sampling.resize() &&
        (sampling.filter() == Filter::Bilinear || sampling.filter() == Filter::Bicubic)) {
        // A resize repeats the edge of what it takes, where its taps reach that far.
        const Sampling asWarp{sampling.resize()->nearestWarp(evidence.outputSize), -1.0 / 16};
        unread = Zones(asWarp, source).allInside(evidence.theirs.size());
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
        sampling.isUpright())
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
        note(behaviours, std::string(resize->spec->name));
        if (resize->spec->name == ResizeMethod{}.like && resize->from == Box::whole(source) &&
            resize->to != Box::whole(evidence.outputSize) &&
            resize->to == letterboxPlace(source, evidence.outputSize))
            note(behaviours, std::string(kPaddedLetterbox));
    } else if (const Warp* warp = sampling.warp();
               warp && warp->mode == Interpolation::Bilinear &&
               !Zones(sampling, source).allInside(evidence.outputSize) &&
               warp->padding == WarpPadding::Constant &&
               warp->outputToSource == letterboxMatrix(source, evidence.outputSize)) {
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
            note(ties.gridUnits, nameOf(grid->units));
        }
    }
    return ties;
}

std::string numbersText(const std::vector<double>& values) {
    Words words;
    for (const double value : values)
        words.push_back(formatNumber(value, 5));
    return std::equal(words.begin() + 1, words.end(), words.begin())
               ? words.front()
               : '(' + joined(words, ", ") + ')';
}

/// Such as "bilinear, constant fill 128, channels reversed, divided by 255".
std::string recipeText(const Evidence& evidence, const Candidate& fit, const Ties& ties) {
    Words parts{joined(ties.mode)};
    if (ties.arithmetic == Words{"opencv4"})
        parts.front() += " as OpenCV 4 computes it";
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
    if (const auto known = knownNormalisation(evidence, fit.values, 0.05); !known)
        parts.push_back(fmt::format("times {} plus {}", numbersText(fit.values.gain),
                                    numbersText(fit.values.bias)));
    else if (!known->name.empty())
        parts.push_back(known->name);
    return joined(parts, ", ");
}

std::string stepsText(const PlacedResize& resize) {
    std::string resized = fmt::format("resized to {}", resize.to.size());
    if (!resize.flip)
        return resized;
    const std::string flipped = fmt::format("flipped {}", flipText(resize.flip->axes));
    return resize.flip->comesFirst ? flipped + ", then " + resized : resized + ", then " + flipped;
}

std::string placedResizeCode(const Evidence& evidence, const PlacedResize& resize,
                             const Fill& fill) {
    const bool isTorch =
        resize.spec->library == Library::Torch || resize.spec->library == Library::Torchvision;
    // PyTorch's own resizes are given floats.
    const Tensor& source =
        resize.spec->library == Library::Torch ? evidence.floatSource : evidence.source;
    const Job job(std::make_shared<const Image>(Image::of(source)),
                  resize.stages(source.size(), evidence.outputSize, storableFill(evidence, fill)));
    return std::string(
        trimmed(pipelineCode(job, isTorch ? CodeFlavour::PyTorch : CodeFlavour::OpenCvPython)));
}

void addGeometry(const Evidence& evidence, const Candidate& fit, const Ties& ties,
                 std::vector<Finding>& findings) {
    if (const PlacedResize* resize = fit.sampling.resize()) {
        const Box& to = resize->to;
        const bool whole = resize->from == Box::whole(evidence.source.size());
        findings.push_back(
            {fmt::format("{}{} {}{}, as by {}.",
                         whole ? "The source"
                               : fmt::format("The source's {} pixels from ({}, {})",
                                             resize->from.size(), resize->from.x0, resize->from.y0),
                         whole ? " is" : " are", stepsText(*resize),
                         to == Box::whole(evidence.outputSize)
                             ? ""
                             : fmt::format(" and put at ({}, {})", to.x0, to.y0),
                         joined(ties.behaviours)),
             {},
             whole && to == Box::whole(evidence.outputSize) && !resize->flip
                 ? resizeCall(*resize->spec, to.size())
                 : placedResizeCode(evidence, *resize, fit.fill)});
        if (!whole && resize->from.x0 + resize->from.y0 == 0 && to.x0 == 0 && to.y0 == 0 &&
            !fit.fill.empty())
            findings.push_back({"The same pixels come of resizing more, and never writing the "
                                "rest, as when a launch's size is rounded down."});
    } else if (const Warp* warp = fit.sampling.warp()) {
        const auto row = [&](int first) {
            const auto at = [&](int k) {
                return formatNumber(std::round(warp->outputToSource.m[first + k] * 1e8) / 1e8 + 0.0,
                                    8);
            };
            return fmt::format("[{}, {}, {}]", at(0), at(1), at(2));
        };
        findings.push_back(
            {fmt::format(
                 "The matrix that is applied, from output to source pixels{}{}",
                 fit.sampling.estimated
                     ? fmt::format(", estimated to {} px", formatNumber(fit.sampling.slack, 1))
                     : "",
                 ties.behaviours.empty() ? ":"
                                         : fmt::format(", as in {}:", joined(ties.behaviours))),
             {},
             fmt::format("inverse = [{}, {}]", row(0), row(3))});
        if (warp->outputToSource.determinant() < 0)
            findings.push_back({"The picture is mirrored, as by a flip or a transposition."});
    }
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

Explanation described(const Evidence& evidence, Conclusion verdict,
                      const std::vector<Candidate>& fits, Residual& residual) {
    const Candidate& fit = fits.front();
    Explanation result{
        verdict,
        {},
        {},
        answerOf(evidence, fit),
        tiesOf(evidence, fits),
        {},
        std::move(residual.map),
        residual.largest,
        residual.rms,
        std::max(residual.largest, (verdict == Conclusion::Explained ? 16 : 1) * evidence.level)};
    result.summary = recipeText(evidence, fit, result.ties);
    addGeometry(evidence, fit, result.ties, result.findings);
    return result;
}

} // namespace

Fill fillInOutputOrder(const Candidate& fit) {
    Fill fill;
    for (Index channel = 0; channel < std::ssize(fit.fill); ++channel)
        fill.push_back(fit.fill[fit.values.partnerOf(channel)]);
    return fill;
}

Explanation describeMatch(const Evidence& evidence, const Match& match) {
    Residual residual = residualOf(evidence, match.fits.front());
    Explanation result = described(evidence, Conclusion::Explained, match.fits, residual);
    result.defects = match.defects;
    result.summary = fmt::format("{}{}.",
                                 match.defects.empty() ? "Explained, on every pixel: "
                                                       : "Explained, apart from local damage: ",
                                 result.summary);
    addTies(evidence, match.fits.front(), result.ties, result.findings);
    return result;
}

Explanation describeNearest(const Evidence& evidence, const Candidate& nearest) {
    Residual residual = residualOf(evidence, nearest);
    const std::vector<Finding> hints = hintsFrom(evidence, nearest, residual);
    Explanation result = described(evidence, Conclusion::Unexplained, {nearest}, residual);
    const auto levels = [&](double error) { return formatNumber(error / evidence.level, 3); };
    const std::string largest = levels(result.largestError);
    result.findings.insert(result.findings.begin(), hints.begin(), hints.end());
    result.findings.insert(
        result.findings.begin(),
        {fmt::format(
            "The nearest fit is {}. It is off by up to {}{}, and by {} in the root mean square.",
            result.summary, largest, largest == "1" ? " level" : " levels",
            levels(result.rmsError))});
    result.summary = "Not explained: nothing that Warplens knows gives these pixels.";
    return result;
}

} // namespace warplens::explain
