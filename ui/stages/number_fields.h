// How the editors' numbers are typed, nudged and shown.
#pragma once

#include "ui/model/workspace.h"
#include "ui/widgets/controls.h"

namespace warplens::ui {

struct NumberSteps {
    double step;
    bool isWhole = false;
};

constexpr NumberSteps kWholeSteps{1, true};

/// A run of these nudges is one undo step.
Nudging nudgingIn(Workspace& workspace, NumberSteps steps);

/// A number or an expression. Refuses one that is not finite.
double typedNumber(const std::string& text, const std::string& field);

/// Without the noise that a fit or a conversion leaves: 3 for 2.9999998, and 0 for 6.8e-09. Digits
/// before the point are all kept.
std::string tidyNumber(double value, int mostDecimals, int significantDigits);

} // namespace warplens::ui
