// A fused pass on the CPU. A thread samples a band of rows, and changes and stores it while it is
// still in the cache.

#include "gpu/core/parallel.h"
#include "gpu/core/validate.h"
#include "gpu/cpu/byte_formula.h"
#include "gpu/cpu/byte_resize.h"
#include "gpu/cpu/cpu.h"
#include "gpu/cpu/operations.h"
#include "gpu/cpu/passes.h"
#include "gpu/cpu/thinned_warp.h"

#include <algorithm>

namespace warplens::cpu {
namespace {

/// A warp reads best in patches, and the rest stay in the nearest cache with fewer rows.
constexpr Index kWarpedBandRows = 64;
constexpr Index kBandRows = 8;

/// Memory for a band, which grows and is kept.
class BandRoom {
public:
    MutableTensorView viewOf(PixelType type, const Shape& shape, Packing packing) {
        auto view = MutableTensorView::packed(nullptr, type, shape, packing);
        m_memory.resize(ceilDiv(view.spanBytes(), sizeof(float)));
        view.data = reinterpret_cast<std::byte*>(m_memory.data());
        return view;
    }

private:
    std::vector<float> m_memory;
};

/// Calls `visit` with a zero of the unsigned type that is as wide as a value.
template <class Visitor>
void withWidthOf(PixelType type, const Visitor& visit) {
    if (bytesPerValue(type) == 1)
        visit(std::uint8_t{});
    else if (bytesPerValue(type) == 2)
        visit(std::uint16_t{});
    else
        visit(std::uint32_t{});
}

/// Whether every byte stays as it is, in its own channel.
bool onlyCopies(const ByteTable& table, Index channels) {
    const std::vector<int>& from = table.from;
    return table.changesNothing && std::ssize(from) == channels &&
           std::ranges::adjacent_find(from, std::greater_equal()) == from.end();
}

void lookUp(const TensorView& band, const ByteTable& table, const MutableTensorView& output) {
    const Index channels = band.shape.channels;
    if (onlyCopies(table, channels) && band.hasInterleavedRows() && output.hasInterleavedRows()) {
        for (Index y = 0; y < band.shape.height; ++y)
            std::memcpy(output.address(0, 0, y, 0), band.address(0, 0, y, 0),
                        band.shape.width * channels);
        return;
    }
    withWidthOf(output.type, [&]<class T>(T) {
        const Index inStep = band.strides.column;
        const Index outStep = output.strides.column;
        for (Index y = 0; y < output.shape.height; ++y) {
            for (Index channel = 0; channel < output.shape.channels; ++channel) {
                const auto* in =
                    band.values<std::uint8_t>() + band.offset(0, table.from[channel], y, 0);
                T* out = output.values<T>() + output.offset(0, channel, y, 0);
                const std::uint32_t* entries = &table.bits[channel * ByteTable::kEntries];
#pragma GCC unroll 4
                for (Index left = output.shape.width; left > 0;
                     --left, in += inStep, out += outStep)
                    *out = static_cast<T>(entries[*in]);
            }
        }
    });
}

void fillWith(const std::vector<double>& fill, const MutableTensorView& canvas, const Box& box) {
    if (box.empty())
        return;
    const MutableTensorView part = canvas.crop(Region::of(box));
    withWidthOf(part.type, [&]<class T>(T) {
        for (Index y = 0; y < part.shape.height; ++y) {
            for (Index channel = 0; channel < part.shape.channels; ++channel) {
                const auto bits = static_cast<T>(bitsOf(fill[channel], part.type));
                T* out = part.values<T>() + part.offset(0, channel, y, 0);
                for (Index x = 0, width = part.shape.width, step = part.strides.column; x < width;
                     ++x)
                    out[x * step] = bits;
            }
        }
    });
}

/// `thinned` is null for a pass that writes its whole region.
Lattice latticeOf(const Region& region, const ThinnedWarp* thinned) {
    return thinned ? Lattice{region, thinned->columns, thinned->rows} : Lattice{region};
}

void runWarp(const TensorView& source, const Warp& warp, const Lattice& lattice,
             const MutableTensorView& output) {
    if (lattice.isWholeRegion())
        return run(source, warp, lattice.region, output);
    validate(source, warp);
    evaluate(source, warp, lattice, output);
}

/// One thread's run of rows, of one item.
class BandRunner {
public:
    BandRunner(const FusedPass& pass, RowSource source, const ByteResize* byteResize,
               const ByteFormula* formula, const Homography* matrix, const ThinnedWarp* thinned)
        : m_pass(pass), m_source(std::move(source)), m_formula(formula), m_matrix(matrix),
          m_thinned(thinned) {
        if (byteResize)
            m_resizer = makeResizer(m_source, *byteResize);
        m_hasFourBytes = m_resizer != nullptr;
        if (!m_resizer && pass.resize())
            m_resizer = makeResizer(m_source, *pass.resize());
    }

    /// `placed` is where the sampled picture lies in the output.
    void run(Index begin, Index end, const MutableTensorView& placed) {
        const Index most = m_pass.warp() ? kWarpedBandRows : kBandRows;
        for (Index first = begin; first < end; first += most) {
            const Region rows{0, first, placed.shape.width, std::min(most, end - first)};
            store(sampled(rows), placed.crop(rows));
        }
    }

private:
    TensorView sampled(const Region& rows) {
        const PointSampling* sampling = m_pass.warp();
        if (!m_resizer && !sampling)
            return m_source.rows(rows.y, rows.height);
        const Index channels = m_pass.loadedChannels;
        const TensorView whole =
            sampling ? m_source.rows(0, m_pass.loadedSize.height) : TensorView{};
        const MutableTensorView band =
            m_rooms[0]
                .viewOf(
                    m_pass.sampledType,
                    Shape{1, m_hasFourBytes ? kMostFusedChannels : channels}.withSize(rows.size()),
                    sampling ? packingAfter(whole) : Packing::Interleaved)
                .channels(0, channels);
        if (!sampling) {
            m_resizer->write(rows.y, band);
            return band;
        }
        Perspective warp = sampling->warp;
        warp.outputToSource = m_matrix ? *m_matrix : warp.outputToSource;
        const Lattice lattice = latticeOf(sampling->region, m_thinned).band(rows.y, rows.height);
        if (warp.outputToSource.isAffine())
            runWarp(whole,
                    Warp{warp.outputToSource.topRows(), warp.outputSize, warp.mode, warp.padding,
                         warp.fill},
                    lattice, band);
        else
            warpPerspective(whole, warp, lattice, band);
        return band;
    }

    void store(TensorView band, const MutableTensorView& output) {
        if (m_formula && m_hasFourBytes && output.strides.column == 1)
            return m_formula->apply(band, output);
        if (m_pass.table)
            return lookUp(band, *m_pass.table, output);
        const std::vector<ValueStep>& steps = m_pass.steps;
        if (steps.empty())
            return copyValues(band, output);
        for (std::size_t i = 1; i < steps.size(); ++i) {
            const MutableTensorView next = m_rooms[i % 2].viewOf(
                steps[i].inputType, Shape{1, steps[i].inputChannels}.withSize(band.size()),
                Packing::Planar);
            changeValues(band, steps[i - 1].change, next);
            band = next;
        }
        changeValues(band, steps.back().change, output);
    }

    const FusedPass& m_pass;
    RowSource m_source;
    const ByteFormula* m_formula;
    const Homography* m_matrix;
    const ThinnedWarp* m_thinned;
    std::unique_ptr<BandResizer> m_resizer;
    bool m_hasFourBytes = false;
    std::array<BandRoom, 2> m_rooms;
};

void runFused(const PlannedPass& planned, const Frame& frame, std::span<const Homography> matrices,
              const ThinnedWarp* thinned, const MutableTensorView& output) {
    const FusedPass& pass = *planned.fused();
    const std::optional<ByteResize> byteResize = ByteResize::of(pass);
    const std::optional<ByteFormula> formula = byteResize ? ByteFormula::of(pass) : std::nullopt;
    const bool isOnCanvas = pass.canvas.contains(pass.corner);
    const Size size = isOnCanvas ? pass.sampledSize : Size{};
    const Pixel corner = isOnCanvas ? pass.corner : Pixel{};
    const Box picture{corner.x, corner.y, corner.x + size.width, corner.y + size.height};

    // A few runs for each thread even out the load, and each run sums some rows a second time.
    const Index items = output.shape.batch;
    const Index values = std::max(pass.shape.values(), pass.loadedSize.area());
    const Index runs = std::clamp<Index>(ceilDiv(Index{3} * cpuThreadCount(), items), 1,
                                         std::min(ceilDiv(values, 1 << 15), pass.canvas.height));
    parallelFor(items * runs, 1, [&](Index begin, Index end) {
        for (Index number = begin; number < end; ++number) {
            const Index item = number / runs;
            const auto shareOf = [&](Index first, Index last) {
                return std::pair(first + (last - first) * (number % runs) / runs,
                                 first + (last - first) * (number % runs + 1) / runs);
            };
            const MutableTensorView canvas = pass.store.viewOf(output.items(item, 1), pass.canvas);
            for (const auto& [top, bottom] :
                 {shareOf(0, picture.y0), shareOf(picture.y1, pass.canvas.height)})
                fillWith(pass.fill, canvas, {0, top, pass.canvas.width, bottom});
            const auto [top, bottom] = shareOf(picture.y0, picture.y1);
            if (top == bottom)
                continue;
            fillWith(pass.fill, canvas, {0, top, picture.x0, bottom});
            fillWith(pass.fill, canvas, {picture.x1, top, pass.canvas.width, bottom});

            const Index frames = frame.pixels.shape.batch;
            const Box tile = planned.tiles ? planned.tiles->box(item / frames) : Box{};
            BandRunner(pass, RowSource(pass, frame.item(item % frames), {tile.x0, tile.y0}),
                       byteResize ? &*byteResize : nullptr, formula ? &*formula : nullptr,
                       planned.takesMatrices ? &matrices[item] : nullptr, thinned)
                .run(top - picture.y0, bottom - picture.y0, canvas.crop(Region::of(picture)));
        }
    });
}

/// YUV is always fused.
void runPlain(const TensorView& input, const Pass& pass, const ThinnedWarp* thinned,
              const MutableTensorView& output) {
    const Lattice lattice = latticeOf(pass.region, thinned);
    if (const auto* operation = std::get_if<Operation>(&pass.work)) {
        const auto* warp = std::get_if<Warp>(operation);
        return warp ? runWarp(input, *warp, lattice, output)
                    : run(input, *operation, pass.region, output);
    }
    for (Index item = 0; item < output.shape.batch; ++item) {
        const TensorView in = input.items(item, 1);
        const MutableTensorView out = output.items(item, 1);
        if (const auto* warp = std::get_if<Perspective>(&pass.work))
            warpPerspective(in, *warp, lattice, out);
        else if (const auto* separable = std::get_if<Separable>(&pass.work))
            resample(separable->oriented(in), *separable, separable->oriented(out));
        else
            changeValues(in, std::get<ValueChange>(pass.work), out);
    }
}

} // namespace

void runPlan(const BatchPlan& plan, const Frame& frame, std::span<const Homography> matrices,
             const MutableTensorView& output) {
    Frame in = frame;
    Tensor held;
    const auto runPass = [&](const PlannedPass& pass, const ThinnedWarp* thinned, bool isLast) {
        Tensor next;
        if (!isLast) {
            const TensorView between = viewAfter(pass, in.pixels, output.shape.batch);
            next = Tensor(between.type, between.shape, between.packing());
        }
        const MutableTensorView out = next.empty() ? output : next.mutableView();
        in = pass.read ? in.crop(*pass.read) : in;
        if (pass.fused()) {
            runFused(pass, in, matrices, thinned, out);
        } else if (!pass.takesMatrices) {
            runPlain(in.pixels, std::get<Pass>(pass.work), thinned, out);
        } else {
            for (Index item = 0; item < out.shape.batch; ++item)
                runPlain(in.item(item % in.pixels.shape.batch).pixels,
                         withMatrix(std::get<Pass>(pass.work), matrices[item]), thinned,
                         out.items(item, 1));
        }
        in = {out};
        held = next;
    };
    for (std::size_t i = 0; i < plan.size(); ++i) {
        const std::optional<ThinnedWarp> thinned =
            i + 1 < plan.size() ? ThinnedWarp::of(plan[i], plan[i + 1]) : std::nullopt;
        if (thinned) {
            runPass(thinned->warp, &*thinned, false);
            ++i;
        }
        runPass(thinned ? thinned->resize : plan[i], nullptr, i + 1 == plan.size());
    }
}

} // namespace warplens::cpu
