#include "app/boxes/merge_boxes.h"

#include "app/boxes/box_tree.h"

#include <numeric>

namespace warplens::boxes {
namespace {

/// Whether half of the smaller box or more lies in the other. SAHI asks this once in float32 and
/// once in float64, and a pair that overlaps by a half may get two answers.
template <class Real>
bool sharesHalfOfSmaller(const EdgeBox& a, const EdgeBox& b) {
    const auto area = [](double x0, double y0, double x1, double y1) {
        return std::max<Real>(static_cast<Real>(x1) - static_cast<Real>(x0), 0) *
               std::max<Real>(static_cast<Real>(y1) - static_cast<Real>(y0), 0);
    };
    const Real shared = area(std::max(a.x0, b.x0), std::max(a.y0, b.y0), std::min(a.x1, b.x1),
                             std::min(a.y1, b.y1));
    const Real smaller = std::min(area(a.x0, a.y0, a.x1, a.y1), area(b.x0, b.y0, b.x1, b.y1));
    return smaller > 0 && shared / smaller >= Real{0.5};
}

/// By score, and equal scores by their corners, all as float32.
std::vector<std::size_t> sahiRanking(std::span<const ScoredBox> boxes) {
    std::vector<std::array<float, 5>> keys;
    keys.reserve(boxes.size());
    for (const auto& [box, score] : boxes)
        keys.push_back({static_cast<float>(-score), static_cast<float>(box.x0),
                        static_cast<float>(box.y0), static_cast<float>(box.x1),
                        static_cast<float>(box.y1)});
    std::vector<std::size_t> ranking(boxes.size());
    std::iota(ranking.begin(), ranking.end(), 0);
    std::stable_sort(ranking.begin(), ranking.end(),
                     [&](std::size_t a, std::size_t b) { return keys[a] < keys[b]; });
    return ranking;
}

} // namespace

std::vector<MergedBox> mergeLikeSahi(std::span<const ScoredBox> boxes, const Progress& progress) {
    constexpr std::size_t kBoxesBetweenReports = 256;
    const std::vector<std::size_t> ranking = sahiRanking(boxes);
    std::vector<EdgeBox> ranked;
    ranked.reserve(boxes.size());
    for (const std::size_t number : ranking)
        ranked.push_back(boxes[number].box);
    BoxTree waiting(ranked);
    std::vector<bool> isClaimed(boxes.size());
    std::vector<MergedBox> results;
    for (std::size_t best = 0; best < ranked.size(); ++best) {
        if (best % kBoxesBetweenReports == 0)
            progress(static_cast<double>(best) / static_cast<double>(ranked.size()));
        if (isClaimed[best])
            continue;
        const auto belongs = [&](std::size_t rank) {
            return rank == best || sharesHalfOfSmaller<float>(ranked[best], ranked[rank]);
        };
        MergedBox merged{boxes[ranking[best]], {}};
        for (const std::size_t rank : waiting.take(ranked[best], belongs)) {
            isClaimed[rank] = true;
            merged.members.push_back(ranking[rank]);
            // SAHI tests each member again, against the box as it has grown. One that fails now is
            // gone all the same, and adds nothing.
            if (sharesHalfOfSmaller<double>(merged.box, ranked[rank])) {
                merged.box = merged.box.joined(ranked[rank]);
                merged.score = std::max(merged.score, boxes[ranking[rank]].score);
            }
        }
        results.push_back(std::move(merged));
    }
    return results;
}

} // namespace warplens::boxes
