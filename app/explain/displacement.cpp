#include "app/explain/displacement.h"

#include "app/text/format.h"
#include "gpu/core/number_text.h"

namespace warplens::explain {
namespace {

std::string pixelsText(double pixels) {
    return formatNumber(std::round(pixels * 1000) / 1000, 4);
}

/// Such as "0.5 px left and 0.5 px up".
std::string directionText(Point shift) {
    const auto part = [](double by, const char* less, const char* more) {
        return std::abs(by) < 0.005
                   ? ""
                   : fmt::format("{} px {}", pixelsText(std::abs(by)), by < 0 ? less : more);
    };
    const std::string across = part(shift.x, "left", "right");
    const std::string down = part(shift.y, "up", "down");
    return fmt::format("{}{}{}", across, across.empty() || down.empty() ? "" : " and ", down);
}

Point shiftAtCentre(const Homography& applied, const Homography& right, const Box& part) {
    const Point centre{static_cast<double>(part.x0 + part.x1 - 1) / 2,
                       static_cast<double>(part.y0 + part.y1 - 1) / 2};
    return {applied(centre).x - right(centre).x, applied(centre).y - right(centre).y};
}

} // namespace

Displacement::Displacement(const Homography& applied, const Homography& right, const Box& part)
    : atCentre(shiftAtCentre(applied, right, part)), largest(distanceBetween(applied, right, part)),
      isUniform(distanceBetween(applied,
                                Homography::of(Affine::translation(atCentre.x, atCentre.y)) * right,
                                part) < limits::kSameMatrix / 2) {}

std::string Displacement::brief() const {
    return isUniform ? directionText(atCentre)
                     : fmt::format("up to {} px off", pixelsText(largest));
}

std::string Displacement::text() const {
    return isUniform ? fmt::format("Every sample is taken {} of its place in the source.",
                                   directionText(atCentre))
                     : fmt::format("Samples are taken up to {} px from their place in the source.",
                                   pixelsText(largest));
}

} // namespace warplens::explain
