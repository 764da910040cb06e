// Says how an output was made from a source, and why it is not what the user meant.
#pragma once

#include "app/document/document.h"
#include "app/document/grid_recipe.h"
#include "app/engine/progress.h"
#include "gpu/compare/error_map.h"

namespace warplens::explain {

struct Question {
    SharedImage source;
    SharedImage output;
    /// The matrix that was meant. Only it and its convention count.
    std::optional<stage::Warp> matrix{};
    /// The grid that was sampled with, in the units that the user believes it to have.
    std::optional<GridRecipe> grid{};
    /// All that was meant, in place of those two. The causes are then the departures from it.
    std::optional<Pipeline> meant{};
    /// Whether a difference within a level is a departure too.
    bool isExact = false;
};

enum class Conclusion { Explained, Unexplained, Uninformative, Close };

struct Finding {
    std::string text;
    /// Set for a fault, and empty for a plain fact.
    std::string cause{};
    std::string fix{}; ///< as code
    /// What the output does, in a few words that follow its name: "fills with 128, not 114".
    std::string brief{};
};

/// For each property, every value that fits.
struct Ties {
    using Words = std::vector<std::string>;
    Words mode;
    Words padding;
    Words arithmetic;
    Words rounding;
    Words channelOrder;
    Words behaviours;
    Words alignCorners; ///< these two are for grids
    Words gridUnits;
};

struct Answer {
    /// Turns the source into the output, with its type and its layout.
    Pipeline pipeline;
    /// What that comes to, in the order of the output's channels. There is no matrix for a grid,
    /// and no fill where none is read.
    std::optional<Homography> outputToSource;
    Fill fill;
    std::vector<double> gain;
    std::vector<double> bias;
};

struct UsualPipeline {
    /// Such as "Ultralytics' letterbox".
    std::string name;
    /// With the output's values, type and layout. Empty if the output does not depart from it.
    Pipeline stages{};
    std::string code{};
};

struct Explanation {
    Conclusion verdict = Conclusion::Unexplained;
    std::string summary{};
    std::vector<Finding> findings{};
    /// If it is unexplained, the nearest one, and `ties` are that one's own values.
    std::optional<Answer> answer{};
    Ties ties{};
    std::vector<Box> defects{};
    /// The output less the fit, in the source's units.
    ErrorMap residual{};
    double largestError = 0;
    double rmsError = 0;
    /// The error that gets the brightest colour, so that rounding noise stays dark.
    double residualScale = 0;
    /// Why the answer's pipeline does not give the output's pixels; empty if it does.
    std::string whyNotLoadable{};
    /// Where nothing was meant: the usual pipeline that is nearest, if any is near.
    std::optional<UsualPipeline> usual{};

    [[nodiscard]] std::vector<std::string> causes() const;
    [[nodiscard]] bool hasFit() const {
        return verdict == Conclusion::Explained || verdict == Conclusion::Close;
    }
    /// A finding's code, unless a later finding has the same.
    [[nodiscard]] std::string codeToShow(std::size_t finding) const;
};

/// Whether the two are small enough for a search that the user has not asked for.
bool isQuickToSearch(const Image& source, const Image& output);

/// `cpu` is any host backend.
Explanation explainOutput(const Question& question, Backend& cpu, const Progress& progress);

/// How one pipeline departs from another on this source. It has only findings, and none if the two
/// cannot be compared part by part.
Explanation explainDepartures(const SharedImage& source, const Pipeline& found,
                              const Pipeline& meant, Backend& cpu);

/// Sets the document to compute the answer on its first side, against `output` on its second.
void loadAnswer(Document& document, const Answer& answer, const InputFile& output);

/// Colour noise at every scale, whose output decides all that can be decided.
Image makeProbeImage(Size size, Index channels);

} // namespace warplens::explain

template <>
struct warplens::Names<warplens::explain::Conclusion> {
    using enum explain::Conclusion;
    static constexpr auto all =
        std::to_array<Named<explain::Conclusion>>({{Explained, "explained"},
                                                   {Unexplained, "unexplained"},
                                                   {Uninformative, "uninformative"},
                                                   {Close, "close"}});
};
