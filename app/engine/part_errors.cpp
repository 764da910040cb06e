#include "app/engine/part_errors.h"

#include <algorithm>

namespace warplens {

void PartErrors::add(const Piece& first, const Piece& second, const ErrorMap& map, Index item) {
    const Region& region = map.region;
    const Index channels = std::ssize(byChannel);
    std::vector<double> ours(region.width * channels);
    std::vector<double> theirs(ours.size());
    const auto differs = [](const ErrorCell& cell) { return cell.diffClass != DiffClass::Equal; };
    const auto note = [](PartError& part, double error, const ValuePosition& at) {
        if (error > part.largest)
            std::tie(part.largest, part.where) = std::pair(error, at);
    };
    for (Index y = 0; y < region.height; ++y) {
        const std::span cells(&map.at(0, y), region.width);
        if (std::none_of(cells.begin(), cells.end(), differs))
            continue;
        first.numbers().read(0, y, 0, ours);
        second.numbers().read(0, y, 0, theirs);
        for (Index x = 0; x < region.width; ++x) {
            if (!differs(cells[x]))
                continue;
            ValuePosition at{item, 0, {region.pixelX(x), region.pixelY(y)}};
            PartError pixel{.where = at};
            for (; at.channel < channels; ++at.channel) {
                const double a = ours[x * channels + at.channel];
                const double b = theirs[x * channels + at.channel];
                if (a == b || (std::isnan(a) && std::isnan(b)))
                    continue;
                const double error = std::isfinite(a - b) ? std::abs(a - b) : HUGE_VAL;
                note(byChannel[at.channel], error, at);
                note(pixel, error, at);
            }
            note(byItem[item], pixel.largest, pixel.where);
            if (cells[x].diffClass >= DiffClass::Mismatch)
                byItem[item].mismatches = byChannel[pixel.where.channel].mismatches = true;
        }
    }
}

Index worstOf(const std::vector<PartError>& parts) {
    return std::max_element(parts.begin(), parts.end(),
                            [](const PartError& a, const PartError& b) {
                                return std::pair(a.mismatches, a.largest) <
                                       std::pair(b.mismatches, b.largest);
                            }) -
           parts.begin();
}

} // namespace warplens
