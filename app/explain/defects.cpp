#include "app/explain/defects.h"

#include <opencv2/imgproc.hpp>

namespace warplens::explain {
namespace {

constexpr std::size_t kMostDefects = 8;
constexpr int kMostFragments = 400;
constexpr double kLeastDensity = 0.7;

template <class Test>
Index countIn(const Box& box, const Test& test) {
    Index count = 0;
    for (Index y = box.y0; y < box.y1; ++y) {
        for (Index x = box.x0; x < box.x1; ++x)
            count += test(Pixel{x, y}) ? 1 : 0;
    }
    return count;
}

/// As what was never written is. NaN counts as equal to itself.
bool isUniform(const Evidence& evidence, const Box& box) {
    for (Index y = box.y0; y < box.y1; ++y) {
        for (Index x = box.x0; x < box.x1; ++x) {
            for (Index channel = 0; channel < evidence.channels(); ++channel) {
                const float first = evidence.theirValue(channel, {box.x0, box.y0});
                const float value = evidence.theirValue(channel, {x, y});
                if (value != first && !(std::isnan(value) && std::isnan(first)))
                    return false;
            }
        }
    }
    return true;
}

/// A dead column is in pieces where the image happens to have the dead value.
void joinFragments(const Evidence& evidence, std::vector<Box>& boxes) {
    for (std::size_t a = 0; a < boxes.size(); ++a) {
        for (std::size_t b = a + 1; b < boxes.size(); ++b) {
            const Box both{std::min(boxes[a].x0, boxes[b].x0), std::min(boxes[a].y0, boxes[b].y0),
                           std::max(boxes[a].x1, boxes[b].x1), std::max(boxes[a].y1, boxes[b].y1)};
            if (isUniform(evidence, both)) {
                boxes[a] = both;
                boxes.erase(boxes.begin() + static_cast<std::ptrdiff_t>(b));
                b = a;
            }
        }
    }
}

/// A launch whose size was rounded down leaves the right and the bottom unwritten. Together they
/// are no box, so they are taken out of the mask first.
std::vector<Box> takeUnwrittenStrips(const Evidence& evidence, cv::Mat& mask) {
    const Box whole = Box::whole(evidence.theirs.size());
    const auto part = [&](const Box& box) {
        return mask(cv::Range(static_cast<int>(box.y0), static_cast<int>(box.y1)),
                    cv::Range(static_cast<int>(box.x0), static_cast<int>(box.x1)));
    };
    std::vector<Box> strips;
    for (const auto& [start, end] : {std::pair(&Box::x0, &Box::x1), {&Box::y0, &Box::y1}}) {
        Box strip = whole;
        strip.*start = whole.*end;
        // Each line is tried with its neighbour, so that all have the one value.
        for (Box pair = whole; strip.*start > 0; --(strip.*start)) {
            pair.*start = strip.*start - 1;
            pair.*end = std::min(strip.*start + 1, whole.*end);
            if (!isUniform(evidence, pair))
                break;
        }
        strips.push_back(strip);
    }
    // Where the two overlap, a miss does not say which of them is at fault. The bottom takes those.
    const Box right{strips[0].x0, 0, whole.x1, strips[1].y0};
    const auto hasMiss = [&](const Box& box) {
        return !box.empty() && cv::countNonZero(part(box)) > 0;
    };
    while (!strips[0].empty() && !hasMiss({strips[0].x0, 0, strips[0].x0 + 1, right.y1}))
        ++strips[0].x0;
    while (!strips[1].empty() && !hasMiss({0, strips[1].y0, whole.x1, strips[1].y0 + 1}))
        ++strips[1].y0;
    std::erase_if(strips, [](const Box& strip) { return strip.empty(); });
    for (const Box& strip : strips)
        part(strip) = 0;
    return strips;
}

/// The box around all misses, if each is a value that is not finite or is far beyond the picture's.
std::vector<Box> aroundStrayValues(const Evidence& evidence, const Misses& misses) {
    const TensorView tame = evidence.tameTheirs.view();
    const Region whole = Region::whole(tame.size());
    Box around{whole.width, whole.height, 0, 0};
    for (Index i = 0; i < std::ssize(misses.flags); ++i) {
        if (misses.flags[i] == 0)
            continue;
        const Pixel at = pixelOf(whole, i);
        bool isStray = false;
        for (Index channel = 0; channel < evidence.channels(); ++channel)
            isStray = isStray || !std::isfinite(valueAt(tame, 0, channel, at.y, at.x));
        if (!isStray)
            return {};
        around = {std::min(around.x0, at.x), std::min(around.y0, at.y),
                  std::max(around.x1, at.x + 1), std::max(around.y1, at.y + 1)};
    }
    return {around};
}

} // namespace

std::vector<Box> locateDefects(const Evidence& evidence, const Candidate& fit,
                               const Misses& misses) {
    const Size size = evidence.theirs.size();
    cv::Mat mask = cv::Mat(misses.flags, true).reshape(1, static_cast<int>(size.height));
    const std::vector<Box> strips = takeUnwrittenStrips(evidence, mask);
    cv::Mat labels;
    cv::Mat bounds;
    cv::Mat centres;
    const int count = cv::connectedComponentsWithStats(mask, labels, bounds, centres);
    if (count > kMostFragments)
        return aroundStrayValues(evidence, misses);
    std::vector<Box> boxes;
    for (int label = 1; label < count; ++label) {
        const int* box = bounds.ptr<int>(label);
        boxes.push_back({box[0], box[1], box[0] + box[2], box[1] + box[3]});
    }
    joinFragments(evidence, boxes);
    boxes.insert(boxes.end(), strips.begin(), strips.end());
    if (boxes.size() > kMostDefects)
        return aroundStrayValues(evidence, misses);

    const Residual residual = residualOf(evidence, fit);
    const Zones zones(fit.sampling, evidence.source.size());
    const auto missed = [&](Pixel at) { return misses.flags[at.y * size.width + at.x] != 0; };
    const auto farOff = [&](Pixel at) {
        const ErrorCell& cell = residual.map.cells[at.y * size.width + at.x];
        return cell.diffClass == DiffClass::NonFiniteMismatch ||
               std::abs(cell.error) > limits::kLeastDamageInLevels * evidence.level;
    };
    double share = 0;
    for (const Box& box : boxes) {
        const Index area = box.size().area();
        const Index wrong = countIn(box, missed);
        const bool uniform = area >= 4 && isUniform(evidence, box);
        const bool solid = static_cast<double>(wrong) >= kLeastDensity * static_cast<double>(area);
        const bool inPadding =
            countIn(box, [&](Pixel at) { return missed(at) && zones.at(at) == Zone::Inside; }) == 0;
        // A coordinate that is a little off gives nearest single pixels, or lines, that are far
        // off.
        const bool mayBeNearMiss = fit.sampling.filter() == Filter::Nearest &&
                                   std::min(box.size().width, box.size().height) < 2;
        if (uniform ? countIn(box, farOff) == 0
                    : !solid || inPadding || mayBeNearMiss || 2 * countIn(box, farOff) < wrong)
            return aroundStrayValues(evidence, misses);
        if (!uniform)
            share += static_cast<double>(area) / static_cast<double>(size.area());
    }
    return share <= limits::kLargestDamagedShare ? boxes : std::vector<Box>{};
}

} // namespace warplens::explain
