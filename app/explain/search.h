// Decides which geometries to try, and in which order.
#pragma once

#include "app/engine/progress.h"
#include "app/explain/alignment.h"
#include "app/explain/trials.h"

namespace warplens::explain {

/// What is known before the search.
struct Leads {
    /// The warp that was meant. Only its matrix and its convention count.
    std::optional<stage::Warp> meant{};
    /// The grid that was sampled with, in the units that the user believes it to have.
    std::optional<GridRecipe> grid{};
    /// What came nearest in an earlier search.
    std::optional<Sampling> earlier{};
};

class Search {
public:
    Search(const Evidence& evidence, Leads leads, const KeepGoing& keepGoing)
        : m_evidence(evidence), m_leads(std::move(leads)), m_trials(evidence, keepGoing) {}

    /// The leads and their usual mistakes, and the usual resizes and letterboxes.
    std::optional<Match> amongKnown();
    /// After that: any matrix, estimated from the pixels, and filters with a number to fit.
    std::optional<Match> byEstimating();

    [[nodiscard]] const Trials& trials() const { return m_trials; }

private:
    struct Guess {
        Homography outputToSource;
        std::optional<Placement> placement{};
        double leftOver = 1;
        /// What an antialiased resize at that place leaves over.
        double wideLeftOver = 1;
    };

    [[nodiscard]] Guess scored(const Homography& matrix) const;
    [[nodiscard]] Guess scored(const Placement& placement) const;
    void makeGuesses();
    void tryEachMode(const Homography& matrix);
    void tryResizes(const Guess& guess);
    void tryPlacementsNear(const std::vector<Affine>& matrices);
    std::optional<Match> near(const Homography& rough, Freedom freedom);
    std::optional<Match> withEstimatedWarp(const Estimate& bilinear, bool reversed,
                                           Freedom freedom);
    std::optional<Match> withFittedFilter();

    const Evidence& m_evidence;
    Leads m_leads;
    Trials m_trials;
    std::vector<Guess> m_guesses;
    std::vector<Homography> m_triedMatrices;
    std::vector<Placement> m_triedPlacements;
    std::vector<Placement> m_fittedPlacements;
};

/// Whether the output looks like one of the likely warps of another source of the same shape.
bool resembles(const Evidence& evidence, const Tensor& otherSource, const Leads& leads);

} // namespace warplens::explain
