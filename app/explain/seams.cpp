#include "app/explain/seams.h"

#include "app/explain/agreement.h"
#include "app/explain/outline.h"
#include "app/text/format.h"

namespace warplens::explain {
namespace {

/// How far a filter carries a tile's edge into it, in output pixels.
constexpr Index kSeamReach = 8;
/// On a smaller tile, most pixels would be near a seam.
constexpr Index kLeastTileSide = 6 * kSeamReach;

/// Those of the first item that are more than a level and a half from what was meant. Nothing if
/// they are too many to be seams.
std::optional<std::vector<Pixel>> wrongPixels(const Question& question, Backend& cpu) {
    const Job job(question.source, question.meant.value(), TileView::Batch);
    const Shape& shape = job.outputShape();
    const Tensor meant = job.evaluate(cpu, Region::whole(shape.size()), 0).values;
    std::vector<double> bounds;
    for (const ChannelLine& line : Outline(job).channels)
        bounds.push_back(1.5 * levelOf(*question.source) * std::abs(line.gain));
    const TensorView ours = meant.view();
    const TensorView theirs = question.output->pixels.view();
    std::vector<Pixel> wrong;
    for (Index y = 0; y < shape.height; ++y) {
        for (Index x = 0; x < shape.width; ++x) {
            bool isWrong = false;
            for (Index c = 0; c < shape.channels && !isWrong; ++c)
                isWrong =
                    std::abs(valueAt(ours, 0, c, y, x) - valueAt(theirs, 0, c, y, x)) > bounds[c];
            if (isWrong)
                wrong.push_back({x, y});
        }
        if (std::ssize(wrong) > shape.size().area() / 4)
            return std::nullopt;
    }
    return wrong;
}

/// The tile's length along one axis, or 0 if it has no seams. A seam is wrong on both of its sides,
/// which tells it from a dead line.
Index seamSpacing(const std::vector<Pixel>& wrong, Index Pixel::*axis, Index length) {
    std::vector<Index> counts(length);
    for (const Pixel& pixel : wrong)
        ++counts[pixel.*axis];
    Index best = 0;
    Index most = 0;
    for (Index spacing = kLeastTileSide; spacing < length; ++spacing) {
        Index score = 0;
        Index seams = 0;
        Index shown = 0;
        for (Index at = spacing; at < length; at += spacing, ++seams) {
            const Index beside = std::max(counts[at - kSeamReach - 1],
                                          counts[std::min(at + kSeamReach, length - 1)]);
            const Index excess = std::min(counts[at - 1], counts[at]) - 2 * beside;
            shown += excess > kSeamReach;
            score += std::max<Index>(excess, 0);
        }
        if (score > most && 3 * shown >= 2 * seams)
            std::tie(most, best) = std::pair(score, spacing);
    }
    return best;
}

} // namespace

std::optional<Finding> seamsIn(const Question& question, Backend& cpu) {
    const std::optional<std::vector<Pixel>> wrong = wrongPixels(question, cpu);
    if (!wrong)
        return std::nullopt;
    const Size size = question.output->pixels.size();
    const Size tile{seamSpacing(*wrong, &Pixel::x, size.width),
                    seamSpacing(*wrong, &Pixel::y, size.height)};
    const auto isNear = [](Index at, Index spacing) {
        return spacing > 0 && at > kSeamReach && (at + kSeamReach) % spacing < 2 * kSeamReach;
    };
    const bool areAllOnSeams = std::all_of(wrong->begin(), wrong->end(), [&](Pixel pixel) {
        return isNear(pixel.x, tile.width) || isNear(pixel.y, tile.height);
    });
    const auto seamsAlong = [](Index length, Index spacing) {
        return spacing > 0 ? (length - 1) / spacing : 0;
    };
    if (!areAllOnSeams ||
        seamsAlong(size.width, tile.width) + seamsAlong(size.height, tile.height) < 2)
        return std::nullopt;
    const Size whole{tile.width > 0 ? tile.width : size.width,
                     tile.height > 0 ? tile.height : size.height};
    return Finding{
        fmt::format("The output is wrong only along the seams of {} tiles. Each tile was filtered "
                    "without its "
                    "neighbours' pixels. Cut the tiles with a margin, and drop it afterwards.",
                    whole),
        "tile-seams",
        {},
        fmt::format("has seams between its tiles of {}", whole)};
}

} // namespace warplens::explain
