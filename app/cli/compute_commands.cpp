// warp, sample, slice and run: each makes a document and exports it, as the window does.

#include "app/cli/settings.h"
#include "app/cli/verdict.h"
#include "app/document/moved_values.h"
#include "app/document/session.h"
#include "app/document/snippets.h"
#include "app/export/tiles.h"
#include "app/io/write.h"
#include "app/text/numbers.h"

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
    const Variant variant = document.sides[0].activeVariant();
    document.sides = {Side{backend.kind(), variant}, Side{BackendKind::Reference, variant}};
    document.tolerance.reset();
    return document;
}

void saveSessionIfAsked(const Context& context, const Document& document) {
    if (const Text& path = context.arguments.saveSession)
        saveSession(*path, document, overwriteOf(context.arguments));
}

ExitStatus compute(const Context& context, Document document, const Path& output) {
    const Arguments& arguments = context.arguments;
    if (arguments.backend)
        document.sides[0].backend = parseBackendChoice(*arguments.backend);
    document.rounding = choice(arguments.rounding, "rounding", document.rounding);
    loadFiles(document);
    document = asExportedTo(document, output);
    const Job job(document);
    if (arguments.saveSession)
        requireWritable(*arguments.saveSession, overwriteOf(arguments));
    const std::string code =
        arguments.code ? warpCode(document, parseName<CodeFlavour>(*arguments.code, "code")) : "";
    const Destination destination{output, overwriteOf(arguments), scalingOf(arguments)};
    if (job.resize() &&
        (arguments.backend == "cuda" || arguments.backend == "reference" || arguments.check))
        refuse("like", "a library's resize is imitated on the CPU alone, so it takes neither "
                       "another --backend nor --check");
    const BackendChoice wanted = backendOf(document, 0);
    const Backend* used = nullptr;
    const auto write = [&] {
        Backend& chosen = chooseBackend(context, wanted);
        used = &chosen;
        return exportResult(document, document.sides[0].activeVariant(), chosen, destination,
                            stopIfInterrupted);
    };
    // Whoever names a backend wants its result, or an error.
    const Timing timing = wanted ? write() : context.backends.withFallback(write);
    const Backend& backend = *used;
    const Document computed = forChecking(document, backend);
    saveSessionIfAsked(context, document);
    const bool rounded = job.source().original && !onlyMovesValues(job);
    if (rounded)
        context.err << "values were blended in float32, which keeps 7 digits of each\n";
    context.err << "wrote " << output.string() << '\n';
    remarkOnResult(context, Job(document, document.sides[0].activeVariant()), output);
    context.report.update(Json{{"output", output.string()},
                               {"backend", nameOf(backend.kind())},
                               {"device", backend.device()},
                               {"layout", nameOf(job.source().layout)},
                               {"rounded", rounded},
                               {"upload_ms", timing.uploadMs()},
                               {"kernel_ms", timing.kernelMs},
                               {"download_ms", timing.downloadMs}});
    context.out << code;
    if (arguments.code)
        context.report["code"] = code;
    if (job.sheet())
        context.plans.add(context.report, document.slice, job.source().pixels.size());
    if (!arguments.check)
        return kDone;
    return reportComparison(context, Comparison(computed));
}

ExitStatus computeFromSource(const Context& context, Document document) {
    document.source = loadInput(context, context.arguments.files.front());
    return compute(context, document, context.arguments.output.value_or(""));
}

void printPlan(const Context& context, const SliceSettings& settings, Size source) {
    const SlicePlan plan = settings.plan(source);
    const TileParameters parameters = settings.parameters(source);
    context.err << countOf(plan.count(), "tile") << " of " << plan.tileSize() << " ("
                << plan.x.count << " across, " << plan.y.count << " down), overlap "
                << formatList(std::array{parameters.overlapX, parameters.overlapY}) << '\n';
    if (context.arguments.json) {
        context.plans.add(context.report, settings, source);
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
        name = concat(stem, '_', copy, extension);
    return name;
}

/// One bad source is reported, and the rest go on.
ExitStatus runOnEach(const Context& context, Document document, const Path& folder) {
    const std::vector<std::string>& files = context.arguments.files;
    if (context.arguments.saveSession)
        refuse("--save-session", "a session has one source, and several were given");
    if (formatByExtension(folder))
        refuse(folder.string(), "several sources need a folder as the output");
    std::error_code failure;
    std::filesystem::create_directories(folder, failure);
    if (failure)
        throw Error(ErrorKind::Write, concat(folder.string(), ": ", failure.message()));

    const InputFile original = document.source;
    ExitStatus worst = kDone;
    std::set<Path> used;
    for (auto name = files.begin() + 1; name != files.end() && cliInterruption() == 0; ++name) {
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

} // namespace

// The settings are made first: if an initialiser throws, GCC 12 destroys the nested members before
// it twice.
ExitStatus warp(const Context& context) {
    const WarpSettings settings = warpSettings(context.arguments);
    return computeFromSource(context, {.operation = OperationKind::Warp, .warp = settings});
}

ExitStatus sample(const Context& context) {
    const GridSettings settings = gridSettings(context.arguments);
    return computeFromSource(context, {.operation = OperationKind::Grid, .grid = settings});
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
        printPlan(context, sliceSettings(arguments, size), size);
        return kDone;
    }
    Document document{loadInput(context, arguments.files.front()), OperationKind::Slice};
    const Size size = document.source.image->pixels.size();
    document.slice = sliceSettingsFor(arguments, *document.source.image);
    if (!arguments.output) {
        printPlan(context, document.slice, size);
        saveSessionIfAsked(context, document);
        return kDone;
    }
    return compute(context, document, *arguments.output);
}

ExitStatus run(const Context& context) {
    const std::vector<std::string>& files = context.arguments.files;
    const Path output = context.arguments.output.value_or("");
    Document document = readSession(files.front());
    if (context.arguments.check && (document.sides[0].isFile() || document.sides[1].isFile()))
        context.err << "--check compares the result with the reference. To compare the session's "
                       "own sides, use: warplens-cli check SESSION\n";
    // A file to compare with, or a grid that is not in use, need not be there for a replay.
    for (Side& side : document.sides)
        side = {side.backend, side.activeVariant()};
    dropUnusedGrid(document);

    const bool intoFolder = document.operation != OperationKind::Slice && files.size() == 2 &&
                            (!output.has_filename() || std::filesystem::is_directory(output));
    if (files.size() > 2 || intoFolder)
        return runOnEach(context, document, output);
    const std::string name = files.size() == 2 ? files[1] : document.source.path.string();
    const auto load = [&](const ReadOptions& reading) { return loadInput(context, name, reading); };
    const ReadOptions reading = readingLike(document.source, name);
    document.source = files.size() == 2 ? load(reading) : loadChannelsFirstInDoubt(reading, load);
    return compute(context, document, output);
}

} // namespace warplens::cli
