#include "app/dataset/mask.h"

#include "gpu/core/error.h"
#include "gpu/core/validate.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>

namespace warplens::dataset {
namespace {

// As text, a run is five bits to a character, lowest first, with a sixth that says more follow.
// From the fourth on, each is given as its difference from the run two before it.
constexpr char kFirstCharacter = '0';
constexpr int kMoreBit = 0x20;
constexpr int kSignBit = 0x10;
constexpr Index kWidestMask = 1'000'000;

} // namespace

Mask Mask::ofRuns(Size size, const std::vector<Index>& runs) {
    validateSize(size, "its mask");
    if (size.width > kWidestMask)
        refuse("its mask", "it is wider than ", kWidestMask);
    Mask mask{size, {}};
    Index at = 0;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        if (runs[i] < 0 || runs[i] > size.area() - at)
            refuse("its mask", "the runs do not add up to ", size);
        const Index end = at + runs[i];
        while (i % 2 == 1 && at < end) {
            const Index x = at / size.height;
            const Index stop = std::min(end, (x + 1) * size.height);
            mask.spans.push_back({x, at - x * size.height, stop - x * size.height});
            at = stop;
        }
        at = end;
    }
    if (at != size.area())
        refuse("its mask", "the runs do not add up to ", size);
    return mask;
}

Mask Mask::ofText(Size size, std::string_view text) {
    std::vector<Index> runs;
    for (std::size_t at = 0; at < text.size();) {
        Index run = 0;
        int bits = 0;
        int group = kMoreBit;
        for (; (group & kMoreBit) != 0; bits += 5) {
            group = at < text.size() ? text[at++] - kFirstCharacter : -1;
            if (group < 0 || group > 63 || bits > 40)
                refuse("its mask", "the text is not COCO's run-length code");
            run |= Index{group & 31} << bits;
        }
        run -= (group & kSignBit) != 0 ? Index{1} << bits : 0;
        runs.push_back(std::clamp<Index>(run + (runs.size() > 2 ? runs[runs.size() - 2] : 0), -1,
                                         Index{1} << 60));
    }
    Mask mask = ofRuns(size, runs);
    mask.isCompressed = true;
    return mask;
}

std::vector<Index> Mask::runs() const {
    std::vector<Index> lengths;
    Index at = 0;
    for (const Span& span : spans) {
        const Index start = span.x * size.height + span.y0;
        if (lengths.empty() || start > at)
            lengths.insert(lengths.end(), {start - at, 0});
        lengths.back() += span.y1 - span.y0;
        at = start + span.y1 - span.y0;
    }
    if (at < size.area())
        lengths.push_back(size.area() - at);
    return lengths;
}

std::string Mask::text() const {
    const std::vector<Index> lengths = runs();
    std::string code;
    for (std::size_t i = 0; i < lengths.size(); ++i) {
        Index rest = lengths[i] - (i > 2 ? lengths[i - 2] : 0);
        for (bool more = true; more;) {
            const auto group = static_cast<int>(rest & 31);
            rest >>= 5;
            more = rest != ((group & kSignBit) != 0 ? -1 : 0);
            code += static_cast<char>(kFirstCharacter + group + (more ? kMoreBit : 0));
        }
    }
    return code;
}

Box Mask::bounds() const {
    if (spans.empty())
        return {};
    Box box{spans.front().x, size.height, spans.back().x + 1, 0};
    for (const Span& span : spans)
        box = {box.x0, std::min(box.y0, span.y0), box.x1, std::max(box.y1, span.y1)};
    return box;
}

Index Mask::areaWithin(const Box& box) const {
    Index area = 0;
    for (const Span& span : cutTo(box).spans)
        area += span.y1 - span.y0;
    return area;
}

Mask Mask::cutTo(const Box& box) const {
    Mask cut{box.size(), {}, isCompressed};
    auto span = std::partition_point(spans.begin(), spans.end(),
                                     [&](const Span& s) { return s.x < box.x0; });
    for (; span != spans.end() && span->x < box.x1; ++span) {
        if (span->y1 > box.y0 && span->y0 < box.y1)
            cut.spans.push_back({span->x - box.x0, std::max(span->y0, box.y0) - box.y0,
                                 std::min(span->y1, box.y1) - box.y0});
    }
    return cut;
}

std::vector<std::vector<Point>> Mask::traced() const {
    const Box box = bounds();
    cv::Mat1b pixels(static_cast<int>(box.size().height), static_cast<int>(box.size().width),
                     uchar{0});
    for (const Span& span : spans) {
        for (Index y = span.y0; y < span.y1; ++y)
            pixels(static_cast<int>(y - box.y0), static_cast<int>(span.x - box.x0)) = 1;
    }
    std::vector<std::vector<cv::Point>> contours;
    cv::findContours(pixels, contours, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE);
    std::vector<std::vector<Point>> outlines;
    for (const std::vector<cv::Point>& contour : contours) {
        std::vector<Point>& outline = outlines.emplace_back();
        for (const cv::Point& point : contour)
            outline.push_back(
                {static_cast<double>(point.x + box.x0), static_cast<double>(point.y + box.y0)});
    }
    return outlines;
}

} // namespace warplens::dataset
