// Puts a source, a sampler and a sink together as one kernel. The launcher is a parameter, so that
// tests run this very code on the host.
#pragma once

#include "gpu/cuda/fused/sinks.h"
#include "gpu/cuda/fused/yuv_sources.h"

#include <algorithm>

namespace warplens::cuda {

/// Which part of the frame's batch an output item reads.
struct ItemOrigins {
    struct TileAxis {
        int stride;
        int last;
    };

    /// 0 if all items read one frame.
    Index perItem;
    Divider frames;
    /// The tiles in one row of the plan, or in one column if it counts by columns.
    Divider line;
    TileAxis x;
    TileAxis y;
    bool slices;
    bool byColumns;

    static ItemOrigins of(const FusedLaunch& launch) {
        const TensorView& pixels = launch.jobs.front().frame.pixels;
        ItemOrigins origins{};
        origins.perItem =
            pixels.shape.batch == 1 ? 0 : pixels.strides.batch * bytesPerValue(pixels.type);
        if (const SlicePlan* plan = launch.tiles) {
            const auto axis = [](const AxisPlan& along) {
                return TileAxis{static_cast<int>(along.stride),
                                static_cast<int>(along.start(along.count - 1))};
            };
            const bool byColumns = plan->order == TileOrder::Columns;
            origins = {origins.perItem,
                       Divider::by(pixels.shape.batch),
                       Divider::by(byColumns ? plan->y.count : plan->x.count),
                       axis(plan->x),
                       axis(plan->y),
                       true,
                       byColumns};
        }
        return origins;
    }

    [[nodiscard]] WARPLENS_PORTABLE ItemShift of(Word item) const {
        if (!slices)
            return {item * perItem, 0, 0};
        const Word tile = frames.quotient(item);
        const auto slow = static_cast<int>(line.quotient(tile));
        const auto fast = static_cast<int>(line.remainder(tile));
        return {frames.remainder(item) * perItem,
                lesser((byColumns ? slow : fast) * x.stride, x.last),
                lesser((byColumns ? fast : slow) * y.stride, y.last)};
    }
};

/// Takes rows of the sampled picture, and stores those of them that belong to its thread's tile.
template <class Sink>
struct ColumnWriter {
    typename Sink::Writer writer;
    int end;

    template <class Pixels>
    WARPLENS_PORTABLE void put(int y, int step, const Pixels& pixels) const {
        writer.put(y, step, end, pixels);
    }
};

template <class Source, class Sampler>
struct FusedKernel {
    using Sink = std::conditional_t<kGivesBytes<Source>, ByteSink<Source::kChannels>, NumberSink>;
    static constexpr int kThreads = Sampler::kThreads;
    /// How many blocks the registers of a processor must suffice for.
    static constexpr int kLeastBlocks =
        (std::is_same_v<Source, RgbBytes> ? Sampler::kResidentThreads
         : kGivesBytes<Source>            ? std::min(Sampler::kResidentThreads, 1024)
                                          : 512) /
        kThreads;

    /// A list has a kernel of its own, as one job that is an argument costs no registers. Only the
    /// usual kinds have that kernel, and the frames of the others are launched one by one.
    static constexpr bool kTakesLists =
        Sampler::kTakesLists &&
        (std::is_same_v<Source, RgbBytes> || std::is_same_v<Source, YuvBytes<std::uint8_t>>);

    /// All that may differ between the frames of a list.
    struct alignas(8) Job {
        Source source;
        Sampler sampler;
        /// Where the sampled picture lies on the canvas.
        int left;
        int top;
        int width;
        int height;
        Word item;

        static Job of(const FusedJob& job, const FusedLaunch& launch, const TileLayout& layout) {
            const FusedPass& pass = *job.pass;
            return {Source::of(pass, job.frame),
                    Sampler::of(job, launch, layout),
                    static_cast<int>(pass.corner.x),
                    static_cast<int>(pass.corner.y),
                    static_cast<int>(pass.sampledSize.width),
                    static_cast<int>(pass.sampledSize.height),
                    static_cast<Word>(job.item)};
        }
    };

    Job only;
    /// For a list: one for each layer of blocks, in place of `only`.
    const Job* jobs;
    ItemOrigins origins;
    Sink sink;
    int tileRows;
    /// CUDA limits the blocks in y and z, so a launch may start further on.
    Word firstTileRow;
    Word firstLayer;

    template <bool IsList, class Block>
    WARPLENS_PORTABLE void run(const Block& block) const {
        const Word layer = firstLayer + block.index().z;
        const Job& job = IsList ? jobs[layer] : only;
        const Word item = IsList ? job.item : job.item + layer;
        const Canvas& canvas = sink.canvas;
        const auto left = static_cast<int>(block.index().x) * block.size().x;
        const auto top = static_cast<int>(firstTileRow + block.index().y) * tileRows;
        const int bottom = lesser(top + tileRows, canvas.height);
        const TilePlace place{left - job.left, top > job.top ? top - job.top : 0,
                              lesser(bottom - job.top, job.height), job.width, job.height};
        const auto columnOf = [&](Thread thread) {
            return canvas.data + item * canvas.perItem + (left + thread.x) * canvas.perColumn;
        };
        const auto isSampled = [&](Thread thread) {
            return static_cast<Word>(place.x + thread.x) < static_cast<Word>(place.width);
        };

        if (place.top < place.bottom && place.x < place.width && place.x + block.size().x > 0) {
            Source source = job.source;
            source.shift(IsList ? ItemShift{} : origins.of(layer));
            job.sampler.sample(block, source, place, item, [&](Thread thread) {
                return ColumnWriter<Sink>{{sink, rowAt(columnOf(thread), job.top, canvas.perRow)},
                                          isSampled(thread) ? place.bottom : 0};
            });
        }
        if (job.left == 0 && job.width == canvas.width && job.height == canvas.height)
            return;
        block.each([&](Thread thread) {
            // The rows above the picture, and then those below it.
            const int above = isSampled(thread) ? clampTo(job.top, top, bottom) : bottom;
            const int below =
                isSampled(thread) ? clampTo(job.top + job.height, top, bottom) : bottom;
            WARPLENS_KEEP_LOOP
            for (int part = 0; part < 2 && left + thread.x < canvas.width; ++part)
                canvas.fillColumn(columnOf(thread), (part == 0 ? top : below) + thread.y,
                                  part == 0 ? above : bottom, block.size().y);
        });
    }

    /// `launcher.send(data, bytes)` gives a copy that the kernel can read, and
    /// `launcher(blocks, layout, kernel, isList)` calls `run` for every block.
    template <class Launcher>
    static void launch(const FusedLaunch& work, Launcher& launcher) {
        if (!kTakesLists && work.jobs.size() > 1) {
            FusedLaunch one = work;
            for (const FusedJob& job : work.jobs) {
                one.jobs = {&job, 1};
                launchAtOnce(one, launcher);
            }
        } else {
            launchAtOnce(work, launcher);
        }
    }

    template <class Launcher>
    static void launchAtOnce(const FusedLaunch& work, Launcher& launcher) {
        const TileLayout layout = Sampler::layoutFor(work);
        FusedKernel kernel{Job::of(work.jobs.front(), work, layout),
                           nullptr,
                           ItemOrigins::of(work),
                           Sink::of(work),
                           layout.rows,
                           0,
                           0};
        std::vector<Job> jobs;
        if (work.jobs.size() > 1) {
            jobs.reserve(work.jobs.size());
            for (const FusedJob& job : work.jobs)
                jobs.push_back(Job::of(job, work, layout));
            kernel.jobs =
                static_cast<const Job*>(launcher.send(jobs.data(), jobs.size() * sizeof(Job)));
        }
        const Canvas& canvas = kernel.sink.canvas;
        const Index tileRows = ceilDiv(canvas.height, layout.rows);
        for (Index layer = 0; layer < work.items(); layer += kMaxBlocksYZ) {
            for (Index row = 0; row < tileRows; row += kMaxBlocksYZ) {
                kernel.firstLayer = static_cast<Word>(layer);
                kernel.firstTileRow = static_cast<Word>(row);
                const Extent blocks{
                    static_cast<unsigned>(ceilDiv(canvas.width, layout.threads.x)),
                    static_cast<unsigned>(std::min(tileRows - row, kMaxBlocksYZ)),
                    static_cast<unsigned>(std::min(work.items() - layer, kMaxBlocksYZ))};
                if (kernel.jobs)
                    launcher(blocks, layout, kernel, std::bool_constant<kTakesLists>{});
                else
                    launcher(blocks, layout, kernel, std::false_type{});
            }
        }
    }
};

enum class SourceKind { Rgb, Strided, Yuv, DeepYuv, Numbers, YuvNumbers };

inline SourceKind sourceKindOf(const FusedJob& job) {
    const FusedPass& pass = *job.pass;
    if (!job.prepared->inBytes)
        return pass.yuv ? SourceKind::YuvNumbers : SourceKind::Numbers;
    if (pass.yuv)
        return job.frame.pixels.type == PixelType::U8 ? SourceKind::Yuv : SourceKind::DeepYuv;
    return RgbBytes::suits(pass, job.frame.pixels) ? SourceKind::Rgb : SourceKind::Strided;
}

/// Of single frames of one type, under one pipeline.
inline bool shareALaunch(const FusedJob& a, const FusedJob& b) {
    return a.prepared->kind == b.prepared->kind && sourceKindOf(a) == sourceKindOf(b) &&
           a.pass->store == b.pass->store;
}

template <class Sampler, class Launcher>
void launchWithSampler(const FusedLaunch& work, Launcher& launcher) {
    const SourceKind kind = sourceKindOf(work.jobs.front());
    switch (kind) {
    case SourceKind::Rgb: return FusedKernel<RgbBytes, Sampler>::launch(work, launcher);
    case SourceKind::Strided: return FusedKernel<Strided<int>, Sampler>::launch(work, launcher);
    case SourceKind::Yuv:
        return FusedKernel<YuvBytes<std::uint8_t>, Sampler>::launch(work, launcher);
    case SourceKind::DeepYuv:
        return FusedKernel<YuvBytes<std::uint16_t>, Sampler>::launch(work, launcher);
    case SourceKind::Numbers:
    case SourceKind::YuvNumbers:
        if constexpr (Sampler::kTakesFloats) {
            if (kind == SourceKind::Numbers)
                return FusedKernel<Strided<float>, Sampler>::launch(work, launcher);
            return FusedKernel<YuvNumbers, Sampler>::launch(work, launcher);
        }
    }
}

} // namespace warplens::cuda
