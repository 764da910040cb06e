#include "app/engine/timing_survey.h"

#include "app/document/job.h"
#include "app/document/recipe_grid.h"
#include "app/document/stored_numbers.h"
#include "app/text/format.h"
#include "gpu/backend/run_steps.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <random>

namespace warplens {
namespace {

constexpr int kRuns = 3;
constexpr double kMaxSourceBytes = 256e6;

Tensor noise(const Tensor& like, Size size) {
    Tensor pixels(like.type(), like.item(0).shape().withSize(size), like.view().packing());
    std::minstd_rand engine(1);
    withSampledType(like.type(), [&]<class T>(T) {
        std::generate_n(pixels.mutableView().values<T>(), pixels.shape().values(),
                        [&] { return static_cast<T>(engine() % 256); });
    });
    return pixels;
}

Pipeline scaledTo(Pipeline pipeline, Size size) {
    for (Stage& stage : pipeline) {
        if (auto* warp = stage.as<stage::Warp>())
            *warp = {.matrix = turnAboutCentre(30, 1, size, size),
                     .mode = warp->mode,
                     .padding = warp->padding,
                     .fill = warp->fill,
                     .arithmetic = warp->arithmetic};
        if (auto* sample = stage.as<stage::Sample>())
            setRecipe(*sample, {.base = GridBase::Affine, .theta = Affine::rotation(30)});
        if (auto* slice = stage.as<stage::Slice>())
            slice->setParameters({{size.width / 4, size.height / 4}});
    }
    return pipeline;
}

std::string subjectOf(const Pipeline& pipeline) {
    const auto isOn = std::mem_fn(&Stage::isOn);
    const Index count = std::count_if(pipeline.begin(), pipeline.end(), isOn);
    if (count != 1)
        return count == 0 ? "a copy" : countOf(count, "stage");
    const Stage& stage = *std::find_if(pipeline.begin(), pipeline.end(), isOn);
    if (const auto* warp = stage.as<stage::Warp>())
        return nameOf(warp->mode) + " warp";
    if (const auto* sample = stage.as<stage::Sample>())
        return nameOf(sample->options.mode) + " sample";
    return fmt::format("the \"{}\" stage", stage.name());
}

/// The run with the median kernel time. Each has a new copy of the source, so each uploads.
Timing timeOf(const Image& image, const Pipeline& pipeline, Backend& backend) {
    std::array<Timing, kRuns> runs;
    Tensor output;
    for (Timing& run : runs) {
        Image fresh = image;
        if (backend.kind() == BackendKind::Cuda)
            fresh.pixels = Tensor::copyOf(image.pixels.view(), image.pixels.view().packing());
        const Job job(std::make_shared<const Image>(fresh), pipeline);
        const Shape& shape = job.outputShape();
        if (output.empty())
            output = Tensor(job.outputType(), Shape{1, shape.channels}.withSize(shape.size()),
                            packingOf(job.outputLayout()));
        // Not through the job, which would keep the first steps' result and leave out their time.
        for (Index item = 0; item < shape.batch; ++item)
            run.add(runSteps(backend, fresh.pixels, job.steps(), item, Region::whole(shape.size()),
                             output.mutableView())
                        .timing);
    }
    std::sort(runs.begin(), runs.end(),
              [](const Timing& a, const Timing& b) { return a.kernelMs < b.kernelMs; });
    return runs[kRuns / 2];
}

/// The median of the kernels' time, if there is more than one stage to run by itself.
std::optional<double> timeApart(const Image& image, const Pipeline& pipeline, Backend& backend) {
    const Program program = lower(pipeline, factsOf(image));
    const std::span steps(program.steps);
    if (steps.empty() || steps.front().stage == steps.back().stage)
        return std::nullopt;
    std::array<double, kRuns> runs{};
    Tensor input = image.pixels;
    for (auto first = steps.begin(); first != steps.end();) {
        const auto end = std::find_if(first, steps.end(),
                                      [&](const Step& step) { return step.stage != first->stage; });
        const TensorFormat& format = program.formats[first->stage + 1];
        Tensor output(pixelTypeOf(format.type), format.shape, packingOf(format.layout));
        for (double& run : runs) {
            for (Index item = 0; item < format.shape.batch; ++item)
                run += runSteps(backend, input, {first, end}, item, Region::whole(output.size()),
                                output.mutableView().items(item, 1))
                           .timing.kernelMs;
        }
        input = output;
        first = end;
    }
    std::sort(runs.begin(), runs.end());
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
    const Pipeline pipeline = document.computedBy(0);
    const auto* yuv = firstOn<stage::Yuv>(pipeline);
    TimingSurvey survey;
    survey.subject =
        fmt::format("{} on {}; CPU: {}", subjectOf(pipeline), nameOf(like.type()), cpu.device());
    for (Index side = 32; side <= largestSide; side *= 2) {
        if (bytesOf(like.type(), like.item(0).shape().withSize({side, side})) > kMaxSourceBytes)
            break;
        progress(static_cast<double>(side) / static_cast<double>(2 * largestSide));
        const Image image =
            Image::of(noise(like, {side, yuv && halvesRows(yuv->format) ? side * 3 / 2 : side}));
        const Pipeline scaled = scaledTo(pipeline, {side, side});
        try {
            lower(scaled, factsOf(image));
        } catch (const Error&) {
            continue;
        }
        TimingPoint& point =
            survey.points.emplace_back(TimingPoint{side, timeOf(image, scaled, cpu).kernelMs});
        point.cpuApartMs = timeApart(image, scaled, cpu);
        if (fastest.kind() == BackendKind::Cuda) {
            point.gpu = timeOf(image, scaled, fastest);
            point.apartMs = timeApart(image, scaled, fastest);
        }
    }
    return survey;
}

} // namespace warplens
