#include "gpu/core/names.h"

#include "gpu/core/number_text.h"

#include <algorithm>
#include <numeric>

namespace warplens {
namespace {

/// How many letters must be added, dropped or changed to turn one word into the other.
std::size_t editDistance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 0; i < to.size(); ++i) {
            const std::size_t changed = diagonal + (letter == to[i] ? 0 : 1);
            diagonal = row[i + 1];
            row[i + 1] = std::min({changed, row[i] + 1, row[i + 1] + 1});
        }
    }
    return row.back();
}

} // namespace

void refuseChoice(std::string_view text, const std::vector<std::string>& choices,
                  const std::string& field) {
    const std::string shown = printable(text);
    const auto distanceTo = [typed = lowerCase(shown)](const std::string& choice) {
        // A part of a long name, such as "bilinear", is nearer to it than its letters say.
        const bool isPart = typed.size() > 2 && choice.find(typed) != std::string::npos;
        return std::pair(!isPart, editDistance(typed, choice));
    };
    const auto nearest =
        std::min_element(choices.begin(), choices.end(), [&](const auto& a, const auto& b) {
            return distanceTo(a) < distanceTo(b);
        });
    std::string listed;
    for (const std::string& choice : choices)
        listed += (listed.empty() ? "" : ", ") + choice;
    refuse(field, '"', shown, "\" is not one of ", listed,
           choices.size() > 1 ? "; the nearest is " + *nearest : "");
}

} // namespace warplens
