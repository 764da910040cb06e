#include "app/engine/timing_survey.h"

#include "app/document/job.h"
#include "gpu/core/memory_budget.h"

#include <algorithm>
#include <random>

namespace warplens {
namespace {

constexpr int kRuns = 3;
constexpr double kMaxSourceBytes = 256e6;

Tensor noise(const Tensor& like, Size size) {
    Tensor pixels(like.type(), like.item(0).shape().withSize(size), like.view().packing());
    std::minstd_rand engine(1);
    withPixelType(like.type(), [&]<class T>(T) {
        std::generate_n(pixels.mutableView().values<T>(), pixels.shape().values(),
                        [&] { return static_cast<T>(engine() % 256); });
    });
    return pixels;
}

Document scaledTo(Document document, Size size) {
    document.source.image =
        std::make_shared<const Image>(Image::of(noise(document.source.image->pixels, size)));
    document.warp.matrix = turnAboutCentre(30, 1, size, size);
    document.warp.convention = Convention::Forward;
    document.warp.size.reset();
    document.warp.like.reset();
    document.rounding = Rounding::Round;
    document.grid.recipe = {.base = GridBase::Affine, .theta = Affine::rotation(30)};
    document.slice.automatic = false;
    document.slice.manual = {{size.width / 4, size.height / 4}};
    return document;
}

/// The run with the median kernel time. Each has a new copy of the source, so each uploads.
Timing timeOf(Document document, Backend& backend) {
    const Image image = *document.source.image;
    const Shape shape = Job(document).outputShape();
    Tensor output(image.pixels.type(), shape, image.pixels.view().packing());
    std::array<Timing, kRuns> runs;
    for (Timing& run : runs) {
        Image fresh = image;
        if (backend.kind() == BackendKind::Cuda)
            fresh.pixels = Tensor::copyOf(image.pixels.view(), image.pixels.view().packing());
        document.source.image = std::make_shared<const Image>(fresh);
        run = Job(document)
                  .evaluateInto(backend, Window::whole(shape.size()), 0, output.mutableView())
                  .timing;
    }
    std::sort(runs.begin(), runs.end(),
              [](const Timing& a, const Timing& b) { return a.kernelMs < b.kernelMs; });
    return runs[kRuns / 2];
}

} // namespace

std::optional<Index> TimingSurvey::breakEvenSide() const {
    std::optional<Index> side;
    for (const TimingPoint& point : points) {
        const bool wins = point.gpu && point.gpu->totalMs() < point.cpuMs;
        side = wins ? std::optional(side.value_or(point.side)) : std::nullopt;
    }
    return side;
}

TimingSurvey surveyTimings(const Document& document, Backends& backends, Index largestSide,
                           const Progress& progress) {
    const Tensor& like = document.source.image->pixels;
    Backend& cpu = backends.nearest(BackendKind::Cpu);
    Backend& fastest = backends.nearest(std::nullopt);
    const bool isWarp = document.operation == OperationKind::Warp;
    const std::string mode = nameOf(isWarp ? document.warp.mode : document.grid.options.mode) + ' ';
    TimingSurvey survey;
    survey.subject =
        concat(document.operation == OperationKind::Slice ? "" : mode, nameOf(document.operation),
               " of ", nameOf(like.type()), "; CPU: ", cpu.device());
    for (Index side = 32; side <= largestSide; side *= 2) {
        if (bytesOf(like.type(), like.item(0).shape().withSize({side, side})) > kMaxSourceBytes)
            break;
        progress(static_cast<double>(side) / static_cast<double>(2 * largestSide));
        const Document scaled = scaledTo(document, {side, side});
        TimingPoint& point =
            survey.points.emplace_back(TimingPoint{side, timeOf(scaled, cpu).kernelMs});
        if (fastest.kind() == BackendKind::Cuda)
            point.gpu = timeOf(scaled, fastest);
    }
    return survey;
}

} // namespace warplens
