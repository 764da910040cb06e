// Searches for how one item of the output was made, from the likeliest way to the least likely.
#pragma once

#include "app/explain/fronts.h"
#include "app/explain/memory_mistakes.h"
#include "app/explain/search.h"

namespace warplens::explain {

/// The search with one front, and one way of reading the buffers.
struct Attempt {
    Attempt(Front ownFront, Evidence ownEvidence, const Leads& leads, const KeepGoing& keepGoing)
        : front(std::move(ownFront)), evidence(std::move(ownEvidence)),
          search(evidence, leads, keepGoing) {}
    Attempt(const Attempt&) = delete;
    Attempt& operator=(const Attempt&) = delete;

    Front front;
    Evidence evidence;
    Search search;
    std::optional<Rereading> reread{};
};

struct Outcome {
    /// The one that matched, or else the one that came nearest.
    std::shared_ptr<Attempt> attempt;
    std::optional<Match> match{};
};

/// An item of the output, without a fourth channel that the source lacks, and the item of the
/// source that it comes from. With `comesLast`, the front is taken to follow the sampling.
Evidence evidenceOf(const Question& question, const Front& front, Index item, Backend& cpu,
                    bool comesLast = false);

Outcome inquire(const Question& question, const Front& usual, Evidence evidence,
                const Progress& progress);

} // namespace warplens::explain
