#include "app/document/job.h"

#include "gpu/core/validate.h"
#include "gpu/reference/reference.h"

namespace warplens {

Job::Job(const Document& base, const Variant& variant) : m_source(base.source.image) {
    if (!m_source)
        refuse("source", "no image is open");
    const Document document = withVariant(base, variant);
    const TensorView pixels = m_source->pixels.view();
    m_alignsCorners = document.alignsCorners();
    if (document.operation == OperationKind::Grid) {
        m_grid =
            std::make_shared<GridGenerator>(document.grid.recipe, pixels.shape, m_alignsCorners);
        m_operation = GridSample{{}, document.grid.options};
        m_outputShape = pixels.shape.withSize(m_grid->size());
        return;
    }
    if (const WarpSettings& warp = document.warp; document.operation == OperationKind::Warp)
        m_operation = Warp{warp.outputToSource(pixels.size()), warp.outputSize(pixels.size()),
                           warp.mode, warp.padding, warp.fill};
    else
        m_operation = TileSheet{document.slice.plan(pixels.size()), document.slice.fill};
    validate(pixels, m_operation);
    m_outputShape = warplens::outputShape(pixels.shape, m_operation);
}

Piece Job::evaluate(Backend& backend, const Window& window, Index item) const {
    const Tensor& pixels = m_source->pixels;
    Tensor values(pixels.type(), pixels.item(item).shape().withSize(window.size()),
                  pixels.view().packing());
    Piece piece = evaluateInto(backend, window, item, values.mutableView());
    piece.values = values;
    return piece;
}

Piece Job::evaluateInto(Backend& backend, const Window& window, Index item,
                        const MutableTensorView& output) const {
    const Tensor pixels = m_source->pixels.item(item);
    if (!m_grid)
        return {{}, window, backend.run(pixels, m_operation, window, output)};
    const Tensor points = m_grid->generate(window, item);
    const GridSample sample{points.view(), gridOptions()};
    return {{}, window, backend.run(pixels, sample, Window::whole(window.size()), output), points};
}

Tolerance Job::tolerance(const Piece& piece, Index item) const {
    const TensorView pixels = m_source->pixels.item(item).view();
    const double magnitude = m_source->range.largestMagnitude();
    if (!m_grid)
        return operationTolerance(pixels, magnitude, m_operation);
    const Tolerance local =
        operationTolerance(pixels, magnitude, GridSample{piece.grid.view(), gridOptions()});
    // The piece's grid starts at the window's corner.
    return {local.absolute, [local, window = piece.window](ValuePosition at, double error) {
                at.pixel = {(at.pixel.x - window.x) / window.step,
                            (at.pixel.y - window.y) / window.step};
                return local.beyond(at, error);
            }};
}

reference::Footprint Job::footprint(Pixel output, Index item) const {
    const Size size = m_source->pixels.size();
    if (warp())
        return reference::warpFootprint(*warp(), size, output);
    if (sheet())
        return reference::pixelFootprint(reference::sheetToSource(sheet()->plan, output), size);
    const Point point = m_grid->pointsAt({&output, 1}, item).front();
    return reference::gridFootprint(gridOptions(), size, static_cast<float>(point.x),
                                    static_cast<float>(point.y));
}

WarpPadding Job::surroundPadding() const {
    if (m_grid)
        return reference::tapPadding(gridOptions());
    return warp() ? warp()->padding : WarpPadding::Constant;
}

double Job::fill(Index channel) const {
    return m_grid ? 0 : fillFor(warp() ? warp()->fill : sheet()->fill, channel);
}

} // namespace warplens
