#include "app/binding/choice.h"

#include <algorithm>
#include <cmath>

namespace warplens::binding {
namespace {

/// The share of the unlikeness that a better option may leave.
constexpr double kClearlyBetter = 0.75;

class Search {
public:
    Search(Choices& choices, const Unlikeness& unlikeness, int trials)
        : m_choices(choices), m_unlikeness(unlikeness), m_trials(trials),
          m_least(measure(choices)) {}

    double run() {
        const Choices likeliest = m_choices;
        while (m_least > 0 && (improve(false) || improve(true))) {
        }
        if (m_least >= kUnrecognised)
            m_choices = likeliest;
        return measure(m_choices);
    }

private:
    double measure(const Choices& choices) {
        const Binding binding = bindingOf(choices);
        if (!m_known.contains(binding) && m_trials-- > 0)
            m_known[binding] = m_unlikeness(binding);
        return m_known.contains(binding) ? m_known[binding] : HUGE_VAL;
    }

    /// Calls `visit` with each other option of each choice from `first` on.
    template <class Visit>
    static void forEachChange(Choices& choices, std::size_t first, const Visit& visit) {
        for (std::size_t place = first; place < choices.size(); ++place) {
            Choice& choice = choices[place];
            const std::size_t before = choice.taken;
            for (choice.taken = 0; choice.taken < choice.options.size(); ++choice.taken) {
                if (choice.taken != before)
                    visit(place);
            }
            choice.taken = before;
        }
    }

    bool improve(bool changesTwo) {
        Choices best;
        double least = m_least * kClearlyBetter;
        Choices trial = m_choices;
        const auto consider = [&](std::size_t) {
            const double found = least > 0 && m_trials > 0 ? measure(trial) : HUGE_VAL;
            // Of two that are about as good, the likelier stays.
            if (found < (best.empty() ? least : least * 0.99)) {
                least = found;
                best = trial;
            }
        };
        forEachChange(trial, 0, [&](std::size_t place) {
            changesTwo ? forEachChange(trial, place + 1, consider) : consider(place);
        });
        if (best.empty())
            return false;
        m_choices = best;
        m_least = least;
        return true;
    }

    Choices& m_choices;
    const Unlikeness& m_unlikeness;
    int m_trials;
    std::map<Binding, double> m_known;
    double m_least;
};

} // namespace

void addOtherOrders(Choice& choice) {
    std::vector<std::string> order = choice.options.front();
    while (std::next_permutation(order.begin(), order.end()), order != choice.options.front())
        choice.options.push_back(order);
}

Binding bindingOf(const Choices& choices) {
    Binding binding;
    for (const Choice& choice : choices) {
        for (std::size_t i = 0; i < choice.paths.size(); ++i)
            binding[choice.paths[i]] = choice.options[choice.taken][i];
    }
    return binding;
}

void applyOwnValues(Choices& choices, const Binding& own) {
    for (const auto& [path, value] : own) {
        for (Choice& choice : choices) {
            const auto place =
                std::find(choice.paths.begin(), choice.paths.end(), path) - choice.paths.begin();
            if (place == std::ssize(choice.paths))
                continue;
            // The options that agree with the user say best what the others of the choice are.
            std::stable_partition(
                choice.options.begin(), choice.options.end(),
                [&, &value = value](const auto& option) { return option[place] == value; });
            choice.paths.erase(choice.paths.begin() + place);
            for (std::vector<std::string>& option : choice.options)
                option.erase(option.begin() + place);
        }
        choices.push_back({{path}, {{value}}});
    }
    std::erase_if(choices, [](const Choice& choice) { return choice.paths.empty(); });
}

double searchChoices(Choices& choices, const Unlikeness& unlikeness, int trials) {
    return Search(choices, unlikeness, trials).run();
}

} // namespace warplens::binding
