#include "app/document/job.h"

#include "app/resize/resize.h"
#include "gpu/core/validate.h"
#include "gpu/reference/reference.h"

#include <chrono>
#include <mutex>

namespace warplens {

Piece Piece::rows(const Window& band) const {
    const Window part{0, band.y - window.y, band.width, band.height};
    return {values.crop(part),
            band,
            {},
            grid.empty() ? Tensor() : grid.crop(part),
            stored.data ? stored.crop(part) : NumberView(),
            storedOwner};
}

/// Made when it is first sampled, and shared by the jobs of one image, so that a drag makes it
/// once.
struct Job::FloatCopy {
    SharedImage of;
    std::once_flag made;
    Tensor pixels;

    static std::shared_ptr<FloatCopy> shared(const SharedImage& image) {
        static std::mutex mutex;
        static std::weak_ptr<FloatCopy> latest;
        const std::scoped_lock lock(mutex);
        std::shared_ptr<FloatCopy> copy = latest.lock();
        if (!copy || copy->of != image) {
            latest = copy = std::make_shared<FloatCopy>();
            copy->of = image;
        }
        return copy;
    }
};

Job::Job(const Document& base, const Variant& variant) : m_source(base.source.image) {
    if (!m_source)
        refuse("source", "no image is open");
    const Document document = withVariant(base, variant);
    const TensorView pixels = m_source->pixels.view();
    m_alignsCorners = document.alignsCorners();
    if (document.operation != OperationKind::Slice && !m_source->storedType.isFloat())
        m_rounding = document.rounding;
    if (m_rounding != Rounding::Round && pixels.type != PixelType::F32)
        m_floatCopy = FloatCopy::shared(m_source);
    if (document.operation == OperationKind::Grid) {
        m_grid =
            std::make_shared<GridGenerator>(document.grid.recipe, pixels.shape, m_alignsCorners);
        m_operation = GridSample{{}, document.grid.options};
        m_outputShape = pixels.shape.withSize(m_grid->size());
        return;
    }
    const WarpSettings& warp = document.warp;
    const Size output = warp.outputSize(pixels.size());
    if (document.operation == OperationKind::Slice) {
        m_operation = TileSheet{document.slice.plan(pixels.size()), document.slice.fill};
    } else if (!warp.like) {
        m_operation = Warp{warp.outputToSource(pixels.size()),
                           output,
                           warp.mode,
                           warp.padding,
                           warp.fill,
                           warp.arithmetic};
    } else if (warp.like == Behaviour::LetterboxAffine) {
        m_operation =
            Warp{letterboxMatrix(pixels.size(), output) * flipMatrix(warp.flip, Box::whole(output)),
                 output,
                 Interpolation::Bilinear,
                 WarpPadding::Constant,
                 warp.fill,
                 warp.arithmetic};
    } else {
        m_resize = planResize(*warp.like, pixels.size(), output, warp.crop, warp.place, warp.flip,
                              warp.fill);
        m_operation = nearestWarp(*m_resize, output);
    }
    // The copy is not made yet, and checking needs only its type and shape.
    const float standIn = 0;
    validate(m_floatCopy ? TensorView{reinterpret_cast<const std::byte*>(&standIn),
                                      PixelType::F32,
                                      pixels.shape,
                                      {}}
                         : pixels,
             m_operation);
    m_outputShape = warplens::outputShape(pixels.shape, m_operation);
}

PixelType Job::outputType() const {
    return m_rounding == Rounding::None ? PixelType::F32 : m_source->pixels.type();
}

StoredType Job::storedOutputType() const {
    return m_rounding == Rounding::None ? StoredType::of(PixelType::F32) : m_source->storedType;
}

Tensor Job::sampledPixels(Index item) const {
    if (!m_floatCopy)
        return m_source->pixels.item(item);
    std::call_once(m_floatCopy->made, [&] { m_floatCopy->pixels = asFloat(m_source->pixels); });
    return m_floatCopy->pixels.item(item);
}

Piece Job::evaluate(Backend& backend, const Window& window, Index item) const {
    const Tensor& pixels = m_source->pixels;
    Tensor values(outputType(), pixels.item(item).shape().withSize(window.size()),
                  pixels.view().packing());
    Piece piece = evaluateInto(backend, window, item, values.mutableView());
    piece.values = values;
    return piece;
}

Piece Job::evaluateInto(Backend& backend, const Window& window, Index item,
                        const MutableTensorView& output) const {
    if (const StoredType type = storedOutputType();
        !type.isFloat() && output.type == PixelType::F32) {
        Piece piece = sample(backend, window, item, output);
        makeWhole(output, type, m_rounding == Rounding::Truncate);
        return piece;
    }
    if (m_rounding != Rounding::Truncate)
        return sample(backend, window, item, output);
    Tensor exact(PixelType::F32, output.shape, output.packing());
    Piece piece = sample(backend, window, item, exact.mutableView());
    truncateInto(exact.view(), output);
    return piece;
}

Piece Job::sample(Backend& backend, const Window& window, Index item,
                  const MutableTensorView& output) const {
    const Tensor pixels = sampledPixels(item);
    if (m_resize) {
        const auto start = std::chrono::steady_clock::now();
        runResize(pixels.view(), *m_resize, window, output);
        const std::chrono::duration<double, std::milli> taken =
            std::chrono::steady_clock::now() - start;
        return {{}, window, {.kernelMs = taken.count()}};
    }
    if (!m_grid)
        return {{}, window, backend.run(pixels, m_operation, window, output)};
    const Tensor points = m_grid->generate(window, item);
    const GridSample atPoints{points.view(), gridOptions()};
    return {
        {}, window, backend.run(pixels, atPoints, Window::whole(window.size()), output), points};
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
