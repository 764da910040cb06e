// A binding that is still open: for each few parameters, what they might be.
#pragma once

#include "app/binding/binding.h"

#include <functional>
#include <vector>

namespace warplens::binding {

/// What a wrong guess would look like in the output.
enum class Doubt {
    None, ///< the names leave no doubt, or every possible value is tried
    Shape,
    Launch,
    Geometry,
    Scaling,
    GeometryOrScaling,
    Anything
};

struct Choice {
    std::vector<std::string> paths{};
    /// Each has a value for each path. The likeliest is first.
    std::vector<std::vector<std::string>> options{};
    Doubt doubt = Doubt::None;
    std::size_t taken = 0;
};

using Choices = std::vector<Choice>;

/// Adds every other order of its one option's values.
void addOtherOrders(Choice& choice);

Binding bindingOf(const Choices& choices);

/// Puts the user's own values in place of the choices for those paths.
void applyOwnValues(Choices& choices, const Binding& own);

/// How unlike the meant output a trial run's is: 0 if it passes, and then growing.
using Unlikeness = std::function<double(const Binding&)>;

/// From this unlikeness on, the output is not the picture, however its values are scaled.
constexpr double kUnrecognised = 1;

/// Tries other options, one choice at a time and then two, in at most `trials` runs. An option is
/// taken only if it is clearly better, and only if the picture is then recognised, so that a bug
/// cannot bend the binding. Returns the unlikeness.
double searchChoices(Choices& choices, const Unlikeness& unlikeness, int trials);

} // namespace warplens::binding
