#include "gpu/api/pipeline_runner.h"

#include "gpu/api/staging.h"
#include "gpu/backend/run_steps.h"
#include "gpu/pipeline/text.h"

#ifdef WARPLENS_WITH_HIGHWAY
#include "gpu/cpu/cpu.h"
#endif

namespace warplens::api {
namespace {

/// A data set's images come in sizes without end.
constexpr std::size_t kMostPlans = 256;

template <class Kind>
std::vector<std::size_t> placesOf(const Pipeline& stages) {
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < stages.size(); ++i) {
        if (stages[i].isOn && stages[i].as<Kind>())
            places.push_back(i);
    }
    return places;
}

void runReference(const Tensor& source, const Program& program, Index item,
                  const MutableTensorView& output) {
    runSteps(*makeBackend(BackendKind::Reference), source, program.steps, item,
             Region::whole(output.size()), output);
}

} // namespace

PipelineRunner::PipelineRunner(std::string_view text) : m_stages(parsePipeline(text)) {
    if (const auto places = placesOf<stage::Sample>(m_stages); !places.empty())
        throw inStage(Error(ErrorKind::Input, "the library reads no grids; call grid_sample"),
                      places.front(), stage::Sample::kName);
}

std::size_t PipelineRunner::warpStage() const {
    const std::vector<std::size_t> warps = placesOf<stage::Warp>(m_stages);
    if (warps.size() != 1)
        refuse("matrices", "they are for a pipeline with one warp stage, and this has ",
               warps.size());
    if (!placesOf<stage::Slice>(m_stages).empty())
        refuse("matrices", "each makes one item, so the pipeline cannot also slice");
    return warps.front();
}

std::shared_ptr<PipelineRunner::Plans> PipelineRunner::plansFor(const TensorFormat& source,
                                                                bool hasMatrices) {
    const std::scoped_lock lock(m_mutex);
    for (const std::shared_ptr<Plans>& plans : m_plans) {
        if (plans->program.source() == source && plans->matrixStage.has_value() == hasMatrices)
            return plans;
    }
    const auto matrixStage = hasMatrices ? std::optional(warpStage()) : std::nullopt;
    return m_plans.emplace_back(
        std::make_shared<Plans>(Plans{lower(m_stages, {source}), matrixStage}));
}

void PipelineRunner::forgetOldPlans() {
    const std::scoped_lock lock(m_mutex);
    for (auto plans = m_plans.begin(); plans != m_plans.end() && m_plans.size() > kMostPlans;)
        plans = (*plans)->isCaptured ? plans + 1 : m_plans.erase(plans);
}

std::vector<PipelineRunner::Part> PipelineRunner::partsOf(std::span<const SourceFrame> frames,
                                                          std::optional<Index> matrices,
                                                          TensorFormat& output) {
    if (frames.empty())
        refuse("frames", "there must be at least one");
    std::vector<Part> parts;
    Index items = 0;
    for (const SourceFrame& frame : frames) {
        frame.validate(m_stages);
        if (frame.pixels.type != frames[0].pixels.type ||
            frame.pixels.shape.channels != frames[0].pixels.shape.channels)
            refuse("frames", "number ", parts.size(),
                   " differs from the first in its type or channels");
        const std::shared_ptr<Plans> plans = plansFor(frame.format(), matrices.has_value());
        const TensorFormat& own = plans->program.output();
        if (parts.empty())
            output = own;
        if (own.shape.size() != output.shape.size())
            refuse("frames", "number ", parts.size(), " gives ", own.shape.size(),
                   " and the first gives ", output.shape.size(),
                   "; a batch needs a stage that brings them to one size");
        parts.push_back({plans, items, own.shape.batch});
        items += own.shape.batch;
    }
    if (matrices && *matrices != items) {
        if (items != 1 || *matrices < 0)
            refuse("matrices", "there are ", *matrices, " for ", items,
                   " frames; give one frame, or one matrix for each");
        items = parts.front().items = *matrices;
    }
    output.shape.batch = items;
    if (matrices || frames.size() > 1)
        output.layout = output.layout == Layout::CHW || output.layout == Layout::NCHW
                            ? Layout::NCHW
                            : Layout::NHWC;
    return parts;
}

TensorFormat PipelineRunner::describe(std::span<const SourceFrame> frames,
                                      std::optional<Index> matrices) {
    TensorFormat output;
    partsOf(frames, matrices, output);
    return output;
}

std::vector<Pixel> PipelineRunner::origins(std::span<const SourceFrame> frames) {
    if (const std::size_t slices = placesOf<stage::Slice>(m_stages).size(); slices != 1)
        refuse("origins", "they are for a pipeline with one slice stage, and this has ", slices);
    TensorFormat output;
    std::vector<Pixel> corners;
    for (const Part& part : partsOf(frames, {}, output)) {
        const Program& program = part.plans->program;
        const auto slices = [](const Step& step) { return step.as<TileBatch>() != nullptr; };
        const SlicePlan& tiles = std::ranges::find_if(program.steps, slices)->as<TileBatch>()->plan;
        for (Index item = 0; item < part.items; ++item) {
            const Box box = tiles.box(item / program.source().shape.batch);
            corners.push_back({box.x0, box.y0});
        }
    }
    return corners;
}

std::vector<Homography> PipelineRunner::outputToSource(const GivenMatrices& matrices,
                                                       std::span<const Part> parts) const {
    const std::size_t place = warpStage();
    const stage::Warp& warp = *m_stages[place].as<stage::Warp>();
    std::vector<Homography> inverses;
    for (const Part& part : parts) {
        const Size input = part.plans->program.formats[place].shape.size();
        const Size output = warp.outputSize(input);
        for (Index item = part.firstItem; item < part.firstItem + part.items; ++item) {
            const Homography given = matrices.at(item);
            try {
                inverses.push_back(given.isAffine()
                                       ? Homography::of(toOutputToSource(
                                             given.topRows(), warp.convention, input, output))
                                       : toOutputToSource(given, warp.convention, input, output));
            } catch (const Error& error) {
                refuse("matrices", "number ", item, " is a bad ", error.what());
            }
        }
    }
    return inverses;
}

void PipelineRunner::runOnHost([[maybe_unused]] BackendKind backend, const SourceFrame& frame,
                               const Part& part, std::span<const Homography> matrices,
                               const MutableTensorView& output) {
    Plans& plans = *part.plans;
    hostFunctionOf(backend); // refuses a build without it
#ifdef WARPLENS_WITH_HIGHWAY
    if (backend == BackendKind::Cpu) {
        std::unique_lock lock(m_mutex);
        const BatchPlan& plan =
            plans.onHost
                ? *plans.onHost
                : plans.onHost.emplace(planBatch(plans.program, Loading::ByRow, plans.matrixStage));
        lock.unlock();
        return cpu::runPlan(plan, frame.frameFor(plans.program), matrices, output);
    }
#endif
    const Tensor source = frame.asOneTensor(plans.program);
    for (Index item = 0; item < part.items; ++item) {
        if (!plans.matrixStage) {
            runReference(source, plans.program, item, output.items(item, 1));
            continue;
        }
        Pipeline stages = m_stages;
        stage::Warp& warp = *stages[*plans.matrixStage].as<stage::Warp>();
        warp.convention = Convention::Inverse;
        warp.setNumbers(matrices[item].m);
        runReference(source, lower(stages, {plans.program.source()}), item % source.shape().batch,
                     output.items(item, 1));
    }
}

void PipelineRunner::run(std::span<const SourceFrame> frames,
                         const std::optional<GivenMatrices>& given, const Array& output,
                         const Target& target, bool waitsForUploads) {
    TensorFormat format;
    const std::vector<Part> parts =
        partsOf(frames, given ? std::optional(given->count) : std::nullopt, format);
    if (numberTypeOf(output.view.type) != format.type || output.view.shape != format.shape)
        refuse("output", "it must be ", nameOf(format.type), ' ', format.shape, ", not ",
               nameOf(output.view.type), ' ', output.view.shape);
    if (format.shape.batch == 0)
        return;
    validateView(output.view, "output");
    int device = deviceAmong({output.device, given ? given->device : kHost});
    for (const SourceFrame& frame : frames) {
        device = deviceAmong({device, frame.device});
        for (const TensorView& view : {frame.pixels, frame.chroma[0], frame.chroma[1]}) {
            if (view.data)
                requireOwnMemory(output.view, {view});
        }
    }

    Staging staging(target, device);
    const MutableTensorView result = staging.output(output);
    if (!staging.onDevice()) {
        std::vector<SourceFrame> onHost;
        for (const SourceFrame& frame : frames)
            onHost.push_back(frame.moved(
                [&](const TensorView& view) { return staging.input(view, frame.device); }));
        GivenMatrices matrices = given.value_or(GivenMatrices{});
        matrices.data = given ? staging.input(given->bytes(), given->device).data : nullptr;
        staging.waitForInputs();
        const auto inverses = given ? outputToSource(matrices, parts) : std::vector<Homography>();
        for (std::size_t i = 0; i < parts.size(); ++i)
            runOnHost(staging.kind(), onHost[i], parts[i],
                      std::span(inverses).subspan(given ? parts[i].firstItem : 0),
                      result.items(parts[i].firstItem, parts[i].items));
        forgetOldPlans();
        return staging.deliver(result, output);
    }

    const bool isCaptured = graphIsCapturing(target.stream);
    const int current = target.device.current();
    std::vector<GpuJob> jobs;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        Plans& plans = *parts[i].plans;
        const std::scoped_lock lock(m_mutex);
        std::shared_ptr<const LoadedPlan>& loaded = plans.onDevice[current];
        if (!loaded)
            loaded = loadPlan(planBatch(plans.program, Loading::ByPixel, plans.matrixStage));
        plans.isCaptured = plans.isCaptured || isCaptured;
        jobs.push_back({loaded, &plans.program, &frames[i], parts[i].firstItem, parts[i].items});
    }
    GpuWork work{.jobs = jobs,
                 .output = result,
                 .stream = target.stream,
                 .waitsForUploads = waitsForUploads};
    std::vector<Homography> inverses;
    if (given && given->device == kHost) {
        work.hostMatrices = inverses = outputToSource(*given, parts);
    } else if (given) {
        work.matrices = &*given;
        work.convention = m_stages[warpStage()].as<stage::Warp>()->convention;
    }
    runOnGpu(work);
    // Freeing a plan's tables waits for the device, which a capture forbids.
    if (!isCaptured)
        forgetOldPlans();
    staging.deliver(result, output);
}

} // namespace warplens::api
