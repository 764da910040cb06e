// apply, warp, sample, slice and run: each makes a document and exports it, as the window does.

#include "app/cli/given_session.h"
#include "app/cli/settings.h"
#include "app/cli/verdict.h"
#include "app/document/moved_values.h"
#include "app/document/session.h"
#include "app/export/code.h"
#include "app/export/tiles.h"
#include "app/io/nodata.h"
#include "app/io/write.h"
#include "app/io/yuv_guess.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"
#include "gpu/pipeline/text.h"

#include <set>

namespace warplens::cli {
namespace {

Backend& chooseBackend(const Context& context, BackendChoice wanted) {
    Backend& backend = context.backends.require(wanted);
    context.err << "backend: " << nameOf(backend.kind()) << " (" << backend.device() << ')';
    if (!wanted && backend.kind() != BackendKind::Cuda)
        context.err << ", because " << context.backends.whyUnavailable(BackendKind::Cuda);
    context.err << '\n';
    return backend;
}

/// The document as the command line computes it: one side, against the plain reference.
Document forChecking(Document document, const Backend& backend) {
    document.pipeline = document.computedBy(0);
    document.sides = {Side{backend.kind()}, Side{BackendKind::Reference}};
    document.tolerance.reset();
    return document;
}

void saveSessionIfAsked(const Context& context, const Document& document) {
    if (const Text& path = context.arguments.saveSession)
        saveSession(*path, document, overwriteOf(context.arguments));
}

void warnOfUndecodedFrame(const Context& context, const Document& document) {
    const std::optional<YuvFormat> named = yuvFormatByName(document.source.path);
    const Pipeline stages = document.computedBy(0);
    if (named && document.source.image->pixels.shape().channels <= 2 &&
        !firstOn<stage::Yuv>(stages))
        context.err << "warning: " << document.source.path.filename().string()
                    << " is not decoded, so its luma and chroma are taken as plain values. For "
                       "colour, start the pipeline with \"yuv "
                    << nameOf(*named) << " |\"\n";
}

void warnOfUnreadFrames(const Context& context, const Job& job) {
    const auto* decode = job.steps().empty() ? nullptr : job.steps().front().as<YuvDecode>();
    if (const std::string remark = decode ? remarkOnFrames(job.source(), decode->format) : "";
        !remark.empty())
        context.err << "warning: " << remark << '\n';
}

ExitStatus compute(const Context& context, Document document, const Path& output) {
    const Arguments& arguments = context.arguments;
    if (arguments.backend)
        document.sides[0].backend = parseBackendChoice(*arguments.backend);
    loadFiles(document);
    warnOfUndecodedFrame(context, document);
    const Job job = jobExportedTo(document, output);
    warnOfUnreadFrames(context, job);
    if (!document.sides[0].pipeline && document.sides[0].overrides == Overrides{})
        document.pipeline = job.pipeline();
    if (arguments.saveSession)
        requireWritable(*arguments.saveSession, overwriteOf(arguments));
    const std::string code =
        arguments.code ? pipelineCode(job, parseName<CodeFlavour>(*arguments.code, "code")) : "";
    const Destination destination{output, overwriteOf(arguments), scalingOf(arguments)};
    const BackendChoice wanted = document.sides[0].backend;
    const Backend* used = nullptr;
    const auto write = [&] {
        Backend& chosen = chooseBackend(context, wanted);
        used = &chosen;
        return exportResult(document, chosen, destination, stopIfInterrupted);
    };
    // Whoever names a backend wants its result, or an error.
    const Timing timing = wanted ? write() : context.backends.withFallback(write);
    const Backend& backend = *used;
    const Document computed = forChecking(document, backend);
    saveSessionIfAsked(context, document);
    const bool rounded = job.source().original && !onlyMovesValues(job);
    if (rounded)
        context.err << "values were blended in float32, which keeps 7 digits of each\n";
    context.err << "wrote " << output.string();
    if (!job.sheet())
        context.err << ": " << formatDimensions(dimensionsOf(job.outputShape(), job.outputLayout()))
                    << ' ' << (destination.scaling ? StoredType{} : job.storedOutputType()).name();
    context.err << '\n';
    remarkOnResult(context, job, output);
    context.report.update(Json{{"output", output.string()},
                               {"backend", nameOf(backend.kind())},
                               {"device", backend.device()},
                               {"pipeline", formatPipeline(job.pipeline())},
                               {"type", job.storedOutputType().name()},
                               {"layout", nameOf(job.outputLayout())},
                               {"rounded", rounded},
                               {"upload_ms", timing.uploadMs()},
                               {"kernel_ms", timing.kernelMs},
                               {"download_ms", timing.downloadMs}});
    context.out << code;
    if (arguments.code)
        context.report["code"] = code;
    if (job.sheet())
        context.plans.add(context.report, sliceOf(job), job.sheet()->plan.imageSize(),
                          job.sheet()->fill);
    else
        context.report["shape"] = dimensionsOf(job.outputShape(), job.outputLayout());
    if (!arguments.check)
        return kDone;
    return reportComparison(context, Comparison(computed));
}

ExitStatus computeFromSource(const Context& context, Document document) {
    document.source = loadInput(context, context.arguments.files.front());
    return compute(context, document, context.arguments.output.value_or(""));
}

void printPlan(const Context& context, const stage::Slice& settings, Size source,
               const Fill& usualFill) {
    const SlicePlan plan = settings.plan(source);
    const TileParameters parameters = settings.parameters(source);
    context.err << countOf(plan.count(), "tile") << " of " << plan.tileSize() << " ("
                << plan.x.count << " across, " << plan.y.count << " down), overlap "
                << formatList(std::array{parameters.overlapX, parameters.overlapY}) << '\n';
    if (context.arguments.json) {
        context.plans.add(context.report, settings, source, usualFill);
        return;
    }
    for (Index tile = 0; tile < plan.count(); ++tile) {
        const Box box = plan.box(tile);
        context.out << box.x0 << ' ' << box.y0 << ' ' << box.x1 << ' ' << box.y1 << '\n';
    }
}

/// Sources from different folders may share a name, and must not share an output.
Path unusedName(const Path& wanted, std::set<Path>& used) {
    Path name = wanted;
    const std::string extension = formatByExtension(wanted) ? wanted.extension().string() : "";
    const std::string stem = wanted.string().substr(0, wanted.string().size() - extension.size());
    for (int copy = 2; !used.insert(name).second; ++copy)
        name = fmt::format("{}_{}{}", stem, copy, extension);
    return name;
}

/// One bad source is reported, and the rest go on.
ExitStatus runOnEach(const Context& context, Document document, std::span<const std::string> files,
                     const Path& folder) {
    if (context.arguments.saveSession)
        refuse("--save-session", "a session has one source, and several were given");
    if (formatByExtension(folder))
        refuse(folder.string(), "several sources need a folder as the output");
    std::error_code failure;
    std::filesystem::create_directories(folder, failure);
    if (failure)
        throw Error(ErrorKind::Write, fmt::format("{}: {}", folder.string(), failure.message()));

    const InputFile original = document.source;
    ExitStatus worst = kDone;
    std::set<Path> used;
    for (auto name = files.begin(); name != files.end() && cliInterruption() == 0; ++name) {
        Json report{{"source", *name}};
        try {
            document.source = loadInput(context, *name, readingLike(original, *name));
            const Context own{context.arguments, context.backends, context.out,
                              context.err,       report,           context.plans};
            worst =
                std::max(worst, compute(own, document,
                                        folder / unusedName(suggestedOutputName(document), used)));
        } catch (const Error& error) {
            report["error"] = error.what();
            worst = std::max(worst, reportError(error, context.err));
        }
        context.report["results"].push_back(report);
    }
    return worst;
}

bool namesAFolder(const Path& output) {
    return !output.has_filename() || std::filesystem::is_directory(output);
}

bool endsInSlice(const Document& document) {
    const Pipeline& pipeline =
        document.sides[0].pipeline ? *document.sides[0].pipeline : document.pipeline;
    return !pipeline.empty() && pipeline.back().as<stage::Slice>();
}

/// Not by an initialiser: if one throws, GCC 12 destroys the nested members before it twice.
Document documentOf(Pipeline pipeline) {
    Document document;
    document.pipeline = std::move(pipeline);
    return document;
}

} // namespace

ExitStatus apply(const Context& context) {
    const Arguments& arguments = context.arguments;
    Document document = documentOf(givenPipeline(arguments, arguments.pipeline.value_or("")));
    if (document.pipeline.empty())
        refuse("pipeline", "it has no stages");
    dropUnusedStages(document);
    const Path output = arguments.output.value_or("");
    if (arguments.files.size() > 1 || (namesAFolder(output) && !endsInSlice(document)))
        return runOnEach(context, document, arguments.files, output);
    return computeFromSource(context, document);
}

ExitStatus warp(const Context& context) {
    return computeFromSource(context, documentOf(warpStages(context.arguments)));
}

ExitStatus sample(const Context& context) {
    return computeFromSource(context, documentOf({{sampleStage(context.arguments)}}));
}

ExitStatus slice(const Context& context) {
    const Arguments& arguments = context.arguments;
    if (arguments.files.empty() && !arguments.sourceSize)
        refuse("slice", "give a source, or --source-size with --plan");
    if (!arguments.output && !arguments.plan)
        refuse("slice", "give -o with a folder or a .npy file, or --plan");
    if (arguments.sourceSize) {
        if (arguments.saveSession)
            refuse("--save-session", "a session needs a source, not only its size");
        const Size size = parseSize(*arguments.sourceSize, "source size");
        printPlan(context, sliceStage(arguments), size, {kDefaultSliceFill});
        return kDone;
    }
    Document document = documentOf({{sliceStage(arguments)}});
    document.source = loadInput(context, arguments.files.front());
    if (!arguments.output) {
        printPlan(context, document.slicing(), document.source.image->pixels.size(),
                  usualTileFill(*document.source.image));
        saveSessionIfAsked(context, document);
        return kDone;
    }
    return compute(context, document, *arguments.output);
}

ExitStatus run(const Context& context) {
    const std::vector<std::string>& files = context.arguments.files;
    const Path output = context.arguments.output.value_or("");
    const GivenSession session(context.arguments, files.front());
    Document document = session.document();
    if (context.arguments.check && (document.sides[0].isFile() || document.sides[1].isFile()))
        context.err << "--check compares the result with the reference. To compare the session's "
                       "own sides, use: warplens-cli check SESSION\n";
    // A file to compare with, or a grid that is not in use, need not be there for a replay.
    for (Side& side : document.sides)
        side = side.isFile() || side.code ? Side{side.backend} : side;
    dropUnusedStages(document);
    if (files.size() > 2 || (files.size() == 2 && namesAFolder(output) && !endsInSlice(document)))
        return runOnEach(context, document, std::span(files).subspan(1), output);
    const std::string name = files.size() == 2 ? files[1] : document.source.path.string();
    const auto load = [&](const ReadOptions& reading) { return loadInput(context, name, reading); };
    const ReadOptions reading = readingLike(document.source, name);
    document.source = files.size() == 2 ? load(reading) : loadChannelsFirstInDoubt(reading, load);
    return compute(context, document, output);
}

} // namespace warplens::cli
