#include "gpu/compare/bias.h"

#include <iomanip>

namespace warplens {
namespace {

/// Truncation leans by 0.5. OpenCV's 8-bit resize leans by 0.13, and rounding ties to even in place
/// of up by at most 0.25; neither is a fault.
constexpr double kLargestFairLean = 0.3;
constexpr Index kFewBeyond = 100; ///< one in so many

} // namespace

std::string Bias::describe(const std::string& first, const std::string& second) const {
    const char* direction = !ofMagnitudes ? (size < 0 ? "lower than" : "higher than")
                            : size < 0    ? "nearer to zero than"
                                          : "farther from zero than";
    const char* units = unit == LeanUnit::Level  ? "levels"
                        : unit == LeanUnit::Step ? "steps of the type"
                                                 : "of the bound";
    return concat(second, " is ", direction, ' ', first, " by ", std::fixed, std::setprecision(2),
                  std::abs(size), ' ', units, " on average",
                  channel ? concat(", in channel ", *channel) : "",
                  item ? concat(", in item ", *item) : "");
}

void BiasTally::add(const ValuePair& pair, double lean, LeanUnit unit) {
    m_unit = unit;
    if (std::isinf(lean)) {
        ++m_beyond;
        return;
    }
    for (Sums* sums : {&m_all, &m_channels[pair.at.channel], &m_items[pair.at.item]}) {
        ++sums->count;
        sums->ofValues += lean;
        sums->ofMagnitudes += pair.first + pair.second < 0 ? -lean : lean;
        sums->ofSquares += lean * lean;
    }
}

std::optional<Bias> BiasTally::biasIn(const Sums& sums) const {
    const auto count = static_cast<double>(sums.count);
    const bool ofMagnitudes = std::abs(sums.ofMagnitudes) > std::abs(sums.ofValues);
    const double sum = ofMagnitudes ? sums.ofMagnitudes : sums.ofValues;
    // A few values may well all fall on one side, and noisy ones need three standard errors.
    const double scatter = sums.count > 0 ? sums.ofSquares - sum * sum / count : 0;
    if (std::abs(sum) <= kLargestFairLean * count + std::sqrt(std::max(count, 9 * scatter)))
        return std::nullopt;
    return Bias{sum / count, m_unit, ofMagnitudes};
}

std::optional<Bias> BiasTally::bias() const {
    if (m_beyond * kFewBeyond > m_all.count)
        return std::nullopt;
    std::optional<Bias> largest = biasIn(m_all);
    if (largest)
        return largest;
    const auto search = [&](const std::map<Index, Sums>& parts, std::optional<Index> Bias::*place) {
        for (const auto& [index, sums] : parts) {
            std::optional<Bias> found = biasIn(sums);
            if (found && (!largest || std::abs(found->size) > std::abs(largest->size))) {
                (*found).*place = index;
                largest = found;
            }
        }
    };
    search(m_channels, &Bias::channel);
    search(m_items, &Bias::item);
    return largest;
}

} // namespace warplens
