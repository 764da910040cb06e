#include "app/cli/reading.h"

#include "app/export/export.h"
#include "app/io/meaning.h"
#include "app/io/raw_guess.h"
#include "app/io/read.h"
#include "gpu/core/number_text.h"

namespace warplens::cli {
namespace {

constexpr std::size_t kShapesSuggested = 3;

[[noreturn]] void suggestRawShapes(const std::string& name, const RawFormat& raw) {
    FileReader file(name);
    std::vector<ReadOptions> guesses = guessRawReadings(file, raw.type, raw.offset);
    guesses.resize(std::min(guesses.size(), kShapesSuggested));
    std::string listed;
    for (const ReadOptions& guess : guesses)
        listed += (listed.empty() ? "; as " + raw.type.name() + " it could be " : " or ") +
                  describeRawShape(guess);
    refuse(name, "a raw dump needs --raw-shape", listed);
}

std::optional<RawFormat> rawFormatOf(const Arguments& arguments, const std::string& name,
                                     const std::optional<RawFormat>& fallback) {
    const bool given = arguments.rawShape || arguments.rawType || arguments.rawPitch ||
                       arguments.rawOffset || arguments.bgr;
    // One of two files to compare may well be a picture.
    if (!given || (arguments.comparesFiles && hasImageExtension(name)))
        return fallback;
    RawFormat raw = fallback.value_or(RawFormat{});
    if (arguments.rawType)
        raw.type = parseStoredType(*arguments.rawType, "--raw-type");
    if (arguments.rawShape)
        raw.dimensions = parseShape(*arguments.rawShape, "--raw-shape");
    if (arguments.rawPitch)
        raw.rowPitch = parseCount(*arguments.rawPitch, "--raw-pitch");
    if (arguments.rawOffset)
        raw.offset = parseCount(*arguments.rawOffset, "--raw-offset");
    raw.bgr = raw.bgr || arguments.bgr;
    if (raw.dimensions.empty() && hasImageExtension(name))
        refuse(name, "--bgr and the --raw options are for raw dumps, which also need --raw-shape");
    if (raw.dimensions.empty())
        suggestRawShapes(name, raw);
    return raw;
}

Index pageOf(const std::string& text) {
    if (text == "all")
        return ReadOptions::kAllPages;
    const Index page = parseCount(text, "--page");
    if (page < 1)
        refuse("--page", "pages count from 1");
    return page;
}

void remarkOnLoss(const Context& context, const Path& output,
                  const std::vector<std::string>& lost) {
    if (lost.empty())
        return;
    context.err << describeLoss(output, lost) << '\n';
    context.report["not_kept"] = lost;
}

} // namespace

InputFile loadQuietly(const Arguments& arguments, const std::string& name,
                      const ReadOptions& fallback) {
    ReadOptions reading = fallback;
    if (arguments.layout)
        reading.layout = parseName<Layout>(*arguments.layout, "--layout");
    if (arguments.key)
        reading.key = arguments.key;
    if (arguments.page)
        reading.page = pageOf(*arguments.page);
    reading.ignoresOrientation = reading.ignoresOrientation || arguments.ignoreOrientation;
    reading.paletteIndices = reading.paletteIndices || arguments.paletteIndices;
    reading.raw = rawFormatOf(arguments, name, fallback.raw);
    return InputFile::load(name, reading);
}

InputFile loadInput(const Context& context, const std::string& name, const ReadOptions& fallback) {
    InputFile file = loadQuietly(context.arguments, name, fallback);
    context.err << name << ": " << file.image->describe() << '\n';
    return file;
}

InputFile loadOutput(const Arguments& arguments, const std::string& name, const InputFile& source,
                     const std::optional<Pipeline>& meant) {
    Arguments own = arguments;
    own.layout = own.outputLayout;
    own.key = own.outputKey;
    own.page.reset();
    try {
        return loadQuietly(own, name);
    } catch (const Error& error) {
        if (error.field() == "layout" && meant && !own.layout) {
            own.outputLayout = nameOf(Job(source.image, *meant, TileView::Batch).outputLayout());
            return loadOutput(own, name, source, meant);
        }
        const bool asks = error.field() == "layout" || error.field() == "key";
        throw Error(error.kind(), error.what(), asks ? "output-" + error.field() : error.field());
    }
}

ReadOptions readingLike(const InputFile& source, const std::string& name) {
    if (source.reading.raw && hasImageExtension(name) &&
        Path(name).extension() != source.path.extension())
        return {};
    return source.reading;
}

InputFile loadGridFile(const Arguments& arguments, const std::string& name) {
    ReadOptions reading;
    reading.key = arguments.gridKey;
    // --key is the grid's where the source has no use for it.
    if (!reading.key && arguments.key &&
        (!hasImageExtension(arguments.files.front()) || readKeys(arguments.files.front()).empty()))
        reading.key = arguments.key;
    try {
        return InputFile::loadGrid(name, reading);
    } catch (const Error& error) {
        throw Error(error.kind(), error.what(), error.field() == "key" ? "grid-key" : name);
    }
}

void remarkOnFormat(const Context& context, const Image& image, const Path& output) {
    remarkOnLoss(context, output, meaningLostIn(formatByExtension(output).value(), image));
}

void remarkOnResult(const Context& context, const Job& job, const Path& output) {
    remarkOnLoss(context, output, meaningLostInExport(job, output));
    if (!firstOn<stage::Sample>(job.pipeline()))
        return;
    Index notFinite = 0;
    for (const Step& step : job.steps())
        notFinite += step.as<GridStep>() ? generatorOf(*step.as<GridStep>()).countNotFinite() : 0;
    context.report["grid_not_finite"] = notFinite;
    if (notFinite > 0)
        context.err << "warning: the grid is not finite at " << countOf(notFinite, "point")
                    << "; there, PyTorch's CPU and CUDA kernels can differ, and this follows the "
                       "CPU's\n";
}

} // namespace warplens::cli
