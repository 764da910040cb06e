#include "app/explain/mistakes.h"

#include "app/explain/placement.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <cmath>

namespace warplens::explain {
namespace {

class Catalogue {
public:
    Catalogue(const stage::Warp& meant, Size source, Size output)
        : m_meant(meant), m_source(source), m_output(output),
          m_right(toOutputToSource(meant.matrix, meant.convention, source, output)) {}

    /// The matrix that makes up for the mistake, as a line of code.
    [[nodiscard]] std::string passing(const Affine& outputToSource) const {
        if (m_meant.convention == Convention::Forward && !outputToSource.inverted())
            return {};
        auto m = fromOutputToSource(outputToSource, m_meant.convention, m_source, m_output).m;
        const auto row = [&](int first) {
            return fmt::format("[{}, {}, {}]", formatNumber(m[first] + 0.0, 9),
                               formatNumber(m[first + 1] + 0.0, 9),
                               formatNumber(m[first + 2] + 0.0, 9));
        };
        return fmt::format("matrix = [{}, {}]  # {}", row(0), row(3), nameOf(m_meant.convention));
    }

    void addInversions() {
        if (const auto inverse = m_right.inverted())
            add("inverted-matrix", *inverse,
                "The matrix is applied the wrong way round: one that maps source to output pixels "
                "is taken as mapping output to source, or the reverse.",
                "# Invert it first (cv2.invertAffineTransform), or toggle cv2.WARP_INVERSE_MAP:\n" +
                    passing(*inverse));
        const bool aligned = m_meant.convention == Convention::ThetaAligned;
        const Affine theta = thetaOf(aligned);
        if (const auto inverse = theta.inverted();
            inverse && (aligned || m_meant.convention == Convention::Theta))
            add("inverted-matrix",
                toOutputToSource(*inverse, m_meant.convention, m_source, m_output),
                "theta is inverted. affine_grid takes the map from the output to the source.",
                "theta = torch.linalg.inv(torch.cat([theta, theta.new_tensor([[0, 0, 1]])]))[:2]");
    }

    void addHalfPixels() {
        const auto by = [](double half) { return Affine::translation(half, half); };
        const auto term = [](const char* name, double half) {
            return fmt::format("{}{}", name, half > 0 ? " + 0.5" : half < 0 ? " - 0.5" : "");
        };
        for (const auto& [before, after] :
             {std::pair(0.5, -0.5), {-0.5, 0.5}, {0.0, -0.5}, {0.0, 0.5}, {0.5, 0.0}, {-0.5, 0.0}})
            add("half-pixel", by(after) * m_right * by(before),
                fmt::format("A half-pixel offset: the code samples {} where the matrix means M(x), "
                            "with pixel centres on whole numbers.",
                            term(before == 0  ? "M(x)"
                                 : before > 0 ? "M(x + 0.5)"
                                              : "M(x - 0.5)",
                                 after)),
                fmt::format("# Either {} in the code, or leave it and pass:\n{}",
                            before * after == 0 ? "drop the half" : "drop both halves",
                            passing(by(-after) * m_right * by(-before))));
    }

    void addAlignments() {
        const auto flag = [](bool aligned) { return aligned ? "True" : "False"; };
        for (const bool made : {false, true}) {
            if (m_meant.convention == (made ? Convention::Theta : Convention::ThetaAligned))
                continue;
            for (const auto& [grid, sampler] :
                 {std::pair(!made, !made), {made, !made}, {!made, made}})
                add("align-corners",
                    normalizedToPixels(m_source, sampler) * thetaOf(made) *
                        pixelsToNormalized(m_output, grid),
                    fmt::format("align_corners is mixed up: theta was made for {}, but {}{}.",
                                flag(made),
                                grid == sampler ? "affine_grid and grid_sample have "
                                : grid == made  ? "grid_sample has "
                                                : "affine_grid has ",
                                flag(!made)),
                    fmt::format("grid = F.affine_grid(theta, size, align_corners={})\noutput = "
                                "F.grid_sample(image, grid, align_corners={})",
                                flag(made), flag(made)));
        }
    }

    void addSwaps() {
        const Affine swap{{0, 1, 0, 1, 0, 0}};
        const auto addSwap = [&](const Affine& applied, const char* where) {
            add("swapped-axes", applied, fmt::format("x and y are swapped {}.", where),
                "# x is the column and comes first. Swap them back in the code, or pass:\n" +
                    passing(applied));
        };
        addSwap(swap * m_right * swap, "throughout: the matrix is applied to (row, column)");
        addSwap(swap * m_right, "in the source coordinate");
        addSwap(m_right * swap, "in the output coordinate");
    }

    void addFlips() {
        for (const FlipAxes flip : {FlipAxes::Horizontal, FlipAxes::Vertical}) {
            const auto addFlip = [&](const Affine& applied, const char* what) {
                add("flipped", applied,
                    fmt::format("The {} is flipped {}{}", what, flipText(flip),
                                flip == FlipAxes::Vertical ? ", as when rows are stored bottom up."
                                                           : ", as when augmentation is left on."),
                    "# Take the flip out of the code, or pass:\n" + passing(applied));
            };
            addFlip(m_right * flipMatrix(flip, Box::whole(m_output)), "output");
            addFlip(flipMatrix(flip, Box::whole(m_source)) * m_right, "source");
        }
    }

    std::vector<Mistake> take() { return std::move(m_mistakes); }

private:
    [[nodiscard]] Affine thetaOf(bool aligned) const {
        return fromOutputToSource(m_right, aligned ? Convention::ThetaAligned : Convention::Theta,
                                  m_source, m_output);
    }

    void add(const char* cause, const Affine& applied, const std::string& text,
             const std::string& fix) {
        m_mistakes.push_back({cause, applied, text, fix});
    }

    const stage::Warp& m_meant;
    Size m_source;
    Size m_output;
    Affine m_right;
    std::vector<Mistake> m_mistakes;
};

} // namespace

std::vector<Mistake> mistakesOf(const stage::Warp& meant, Size source, Size output) {
    if (meant.isPerspective())
        return {};
    Catalogue catalogue(meant, source, output);
    catalogue.addInversions();
    catalogue.addHalfPixels();
    catalogue.addAlignments();
    catalogue.addSwaps();
    catalogue.addFlips();
    return catalogue.take();
}

std::string shiftedMatrixCode(const stage::Warp& meant, Point shift, Size source, Size output) {
    return Catalogue(meant, source, output)
        .passing(Affine::translation(-shift.x, -shift.y) *
                 toOutputToSource(meant.matrix, meant.convention, source, output));
}

} // namespace warplens::explain
