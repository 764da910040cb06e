#include "app/dataset/exif_rule.h"

#include "app/io/formats/formats.h"
#include "app/io/read.h"
#include "app/text/format.h"

namespace warplens::dataset {
namespace {

Size transposed(Size size) {
    return {size.height, size.width};
}

/// EXIF numbers the four orientations that swap the sides from 5.
bool swapsSides(int orientation) {
    return orientation > 4;
}

bool isQuarterTurned(const Path& path) {
    FileReader file(path);
    const std::string start = file.readText(0, 2);
    return swapsSides(start == "\xFF\xD8"              ? jpegOutline(file).orientation
                      : start == "\x89P"               ? pngOutline(file).orientation
                      : start == "II" || start == "MM" ? tiffOutline(file).orientation
                                                       : readImage(path).facts.orientation);
}

/// Of a quarter-turned photograph.
std::optional<Orientation> shownBySize(const LabelledImage& labelled, Size upright) {
    if (!labelled.sizeIsGiven || upright.width == upright.height)
        return std::nullopt;
    if (labelled.size == upright)
        return Orientation::Upright;
    return labelled.size == transposed(upright) ? std::optional(Orientation::Stored) : std::nullopt;
}

} // namespace

void ExifRule::survey() const {
    for (std::size_t i = 0; i < m_files.size(); ++i) {
        try {
            if (!m_set.images[i].sizeIsGiven || !isQuarterTurned(m_files[i]))
                continue;
            const auto shown = shownBySize(m_set.images[i], readImageSize(m_files[i]));
            m_someAreUpright = m_someAreUpright || shown == Orientation::Upright;
            m_someAreStored = m_someAreStored || shown == Orientation::Stored;
        } catch (const Error&) {
            // An image that cannot be read shows nothing. Cutting it reports that.
            continue;
        }
    }
}

ExifRule::Choice ExifRule::choose(const LabelledImage& labelled, const Image& upright) const {
    if (upright.facts.orientation <= 1)
        return {};
    const Size size = upright.pixels.size();
    const auto shown =
        swapsSides(upright.facts.orientation) ? shownBySize(labelled, size) : std::nullopt;
    if (shown == Orientation::Stored)
        return {Orientation::Stored, "size-mismatch",
                fmt::format("the labels say {}, and the image is {} once its EXIF rotation is "
                            "applied; it was cut as it is stored, to match them",
                            labelled.size, size)};
    if (shown || m_set.orientation)
        return {shown ? *shown : *m_set.orientation};
    if (labelled.labels.empty() && labelled.mask.empty())
        return {};
    std::call_once(m_surveyed, [this] { survey(); });
    if (m_someAreUpright && m_someAreStored)
        return {.remark = "it has an EXIF rotation, and the set's other photographs were labelled "
                          "some upright and some as stored; say which with --orientation",
                .isContested = true};
    if (m_someAreStored)
        return {.orientation = Orientation::Stored,
                .remark = "it was cut without its EXIF rotation, as the set's quarter-turned "
                          "photographs were labelled"};
    // The readers of the other formats, Ultralytics and OpenCV, always turn a photograph.
    if (m_someAreUpright || m_set.format != LabelFormat::Coco)
        return {};
    return {.remark = "its EXIF rotation was applied, though the labels do not show whether they "
                      "saw it so; if they did not, pass --orientation stored"};
}

Size readSizeAs(const Path& file, std::optional<Orientation> orientation) {
    const Size upright = readImageSize(file);
    return orientation == Orientation::Stored && isQuarterTurned(file) ? transposed(upright)
                                                                       : upright;
}

} // namespace warplens::dataset
