#pragma once

#include "gpu/core/geometry.h"

#include <string>
#include <vector>

namespace warplens::dataset {

/// COCO's run-length mask: runs of off and on pixels in turn, down each column.
struct Mask {
    /// The pixels y0 to y1 of column x are on.
    struct Span {
        Index x;
        Index y0;
        Index y1;
    };

    Size size;
    std::vector<Span> spans;
    bool isCompressed = false; ///< whether the file had its runs as text

    /// Refuses runs that do not add up to the size.
    static Mask ofRuns(Size size, const std::vector<Index>& runs);
    static Mask ofText(Size size, std::string_view text);

    [[nodiscard]] std::vector<Index> runs() const;
    [[nodiscard]] std::string text() const;

    [[nodiscard]] Box bounds() const;
    [[nodiscard]] Index areaWithin(const Box& box) const;
    /// A mask of the box's size.
    [[nodiscard]] Mask cutTo(const Box& box) const;
    /// The outlines of its parts and holes. They run through the numbers of the outermost pixels,
    /// so that filling them with OpenCV, as Ultralytics does, gives the mask back.
    [[nodiscard]] std::vector<std::vector<Point>> traced() const;
};

} // namespace warplens::dataset
