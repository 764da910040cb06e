#include "app/engine/probe.h"

#include "app/io/stored_array.h"
#include "gpu/reference/reference.h"

#include <cmath>

namespace warplens {
namespace {

/// The surround is the source shifted by a whole number of pixels, under the job's padding.
Picture surroundOf(const Job& job, const reference::Footprint& footprint, Index item,
                   const Display& display) {
    constexpr Index kSide = PixelProbe::kSurroundSide;
    const auto origin = [](const reference::AxisTaps& axis) {
        return axis.taps[0].position - (kSide - axis.count) / 2;
    };
    const Window window{origin(footprint.x), origin(footprint.y), kSide, kSide};
    const TensorView source = job.source().pixels.item(item).view();
    Warp shift{Affine::translation(static_cast<double>(window.x), static_cast<double>(window.y)),
               window.size(),
               Interpolation::Nearest,
               job.surroundPadding(),
               {}};
    for (Index channel = 0; channel < source.shape.channels; ++channel)
        shift.fill.push_back(job.fill(channel));
    Tensor values(source.type, source.shape.withSize(window.size()), Packing::Planar);
    reference::run(source, shift, Window::whole(window.size()), values.mutableView());
    return render(values, window, display);
}

std::vector<long double> originalsAt(const SharedImage& image, Index item, Pixel pixel) {
    std::vector<long double> values;
    if (!image || !image->original || !image->pixels.size().contains(pixel))
        return values;
    const Shape& shape = image->pixels.shape();
    for (Index channel = 0; channel < shape.channels; ++channel)
        values.push_back(
            image->original->at(std::min(item, shape.batch - 1), channel, pixel.y, pixel.x));
    return values;
}

} // namespace

PixelProbe probePixel(const Comparison& comparison, Backends& backends, Pixel pixel, Index item,
                      const Display& display) {
    PixelProbe probe;
    probe.pixel = pixel;
    std::array<Piece, 2> pieces;
    for (const int side : {0, 1}) {
        Backend* backend = comparison.backend(side, backends);
        pieces[side] = comparison.evaluate(side, backend, {pixel.x, pixel.y, 1, 1}, item);
        probe.labels[side] = comparison.label(side, backend);
        const TensorView values = pieces[side].values.view();
        for (Index channel = 0; channel < values.shape.channels; ++channel)
            probe.values[side].push_back(valueAt(values, 0, channel, 0, 0));
    }
    const PieceVerdict found = comparison.compare(pieces[0], pieces[1], item);
    probe.difference = found.map.cells.front();
    probe.bound = found.verdict.boundAtWorst;

    const Document& document = comparison.document();
    probe.side =
        document.sides[0].isFile() || (comparison.job(0).resize() && !document.sides[1].isFile() &&
                                       !comparison.job(1).resize())
            ? 1
            : 0;
    const Job& job = comparison.job(probe.side);
    probe.sourceSize = job.source().pixels.size();
    probe.footprint = job.footprint(pixel, item);
    const Point sampled{probe.footprint.x.coordinate, probe.footprint.y.coordinate};
    probe.alignCorners = job.alignsCorners();
    probe.normalized =
        job.grid() ? job.grid()->pointsAt({&pixel, 1}, item).front()
                   : pixelsToNormalized(job.source().pixels.size(), probe.alignCorners)(sampled);
    for (const int side : {0, 1})
        probe.originals[side] = originalsAt(document.sides[side].file.image, item, pixel);
    if (probe.footprint.isNotANumber() || job.resize())
        return probe;
    probe.surround = surroundOf(job, probe.footprint, item, display);
    for (const auto& row : probe.footprint.y) {
        for (const auto& column : probe.footprint.x)
            probe.tapOriginals.push_back(
                originalsAt(reference::readsFill(column, row) ? nullptr : document.source.image,
                            item, {column.source, row.source}));
    }
    return probe;
}

LineProfile profileLine(const Comparison& comparison, Backends& backends, const Window& line,
                        Index item, Index channel) {
    LineProfile profile{line, line.width == 1 && line.height > 1, channel, {}, {}};
    for (const int side : {0, 1}) {
        Backend* backend = comparison.backend(side, backends);
        profile.labels[side] = comparison.label(side, backend);
        const Piece piece = comparison.evaluate(side, backend, line, item);
        for (Index i = 0; i < line.width * line.height; ++i)
            profile.values[side].push_back(
                valueAt(piece.values.view(), 0, channel, i / line.width, i % line.width));
    }
    return profile;
}

} // namespace warplens
