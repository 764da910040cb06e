#include "ui/stages/number_fields.h"

#include "app/document/formula.h"
#include "gpu/core/number_text.h"

#include <cmath>

namespace warplens::ui {

Nudging nudgingIn(Workspace& workspace, NumberSteps steps) {
    return {steps.step, steps.isWhole, [&workspace](bool begins) {
                begins ? workspace.beginGesture() : workspace.endGesture();
            }};
}

double typedNumber(const std::string& text, const std::string& field) {
    const double value = evaluateNumber(text, field);
    if (!std::isfinite(value))
        refuse(field, "it must be a finite number");
    return value;
}

std::string tidyNumber(double value, int mostDecimals, int significantDigits) {
    const double scale = std::pow(10, mostDecimals);
    const double tidy = std::abs(value) < 1e15 ? std::round(value * scale) / scale : value;
    const bool isLong = std::abs(tidy) >= std::pow(10, significantDigits) && std::abs(tidy) < 1e9;
    return isLong ? formatStored(std::round(tidy)) : formatNumber(tidy, significantDigits);
}

} // namespace warplens::ui
