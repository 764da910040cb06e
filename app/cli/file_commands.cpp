// The commands that only read and write a file: info and convert.

#include "app/cli/reading.h"
#include "app/io/stored_array.h"
#include "app/io/write.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

namespace warplens::cli {

ExitStatus info(const Context& context) {
    const std::string& name = context.arguments.files.front();
    const SharedImage image = loadQuietly(context.arguments, name).image;
    const FileFacts& facts = image->facts;
    const Shape& shape = image->pixels.shape();
    const Dimensions dimensions = dimensionsOf(shape, image->layout);
    const StoredRange values = storedRange(*image);
    const bool hasRange = !values.isEmpty();
    const auto exactly = [&](long double value) {
        return hasRange ? Json::parse(formatStored(value)) : Json();
    };
    context.report = {{"format", facts.format},
                      {"shape", dimensions},
                      {"layout", nameOf(image->layout)},
                      {"type", image->storedType.name()},
                      {"width", shape.width},
                      {"height", shape.height},
                      {"channels", shape.channels},
                      {"batch", shape.batch},
                      {"min", exactly(values.lowest)},
                      {"max", exactly(values.highest)},
                      {"not_finite", values.notFinite},
                      {"computed_as", nameOf(image->pixels.type())},
                      {"rounded", image->original != nullptr},
                      {"orientation", facts.orientation},
                      {"pages", facts.pages},
                      {"nodata", facts.nodata ? Json(facts.nodataText) : Json()},
                      {"georeferenced", facts.georeference != nullptr},
                      {"keys", facts.keys},
                      {"notes", facts.notes}};

    std::ostream& out = context.out;
    if (!facts.format.empty())
        out << "format  " << facts.format << '\n';
    out << "shape   " << formatDimensions(dimensions) << ", " << nameOf(image->layout) << '\n'
        << "type    " << image->storedType.name() << '\n'
        << "values  "
        << (hasRange
                ? fmt::format("{} to {}", formatStored(values.lowest), formatStored(values.highest))
                : "none finite")
        << (values.notFinite > 0 ? fmt::format(", and {} NaN or infinite", values.notFinite) : "")
        << '\n';
    if (!image->storedType.isComputedAsStored())
        out << "note    blended in float32, which "
            << (image->original ? "rounds some of these values" : "holds all these values") << '\n';
    for (const std::string& note : facts.notes)
        out << "note    " << note << '\n';
    for (const std::string& key : facts.keys)
        out << "array   " << printable(key) << '\n';
    return kDone;
}

ExitStatus convert(const Context& context) {
    const Arguments& arguments = context.arguments;
    const Path output = arguments.output.value_or("");
    const std::optional<Scaling> scaling = scalingOf(arguments);
    requireWritable(output, overwriteOf(arguments));
    Image image = *loadInput(context, arguments.files.front()).image;
    // With the palette, the output would be the input again, and the option would do nothing.
    if (arguments.paletteIndices)
        image.facts.palette.reset();
    if (scaling)
        image = scaledToBytes(image, *scaling);
    AtomicFile file(output, overwriteOf(arguments));
    writeImage(file, image);
    stopIfInterrupted(1);
    file.commit();
    context.err << "wrote " << output.string() << '\n';
    context.report = {{"output", output.string()}, {"layout", nameOf(image.layout)}};
    remarkOnFormat(context, image, output);
    return kDone;
}

} // namespace warplens::cli
