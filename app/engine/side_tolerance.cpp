#include "app/engine/side_tolerance.h"

#include "app/resize/resize_tolerance.h"
#include "gpu/compare/operation_tolerance.h"

namespace warplens {
namespace {

/// Once a gain has been undone, the values are no longer of the file's type.
NumberType typeOfFile(const Side& side) {
    return side.values && !side.values->onlyShifts() ? NumberType::F32
                                                     : numberTypeOf(side.file.image->storedType);
}

double undoingErrorIn(const Document& document, Index channel, double value) {
    double error = 0;
    for (const Side& side : document.sides) {
        if (side.isFile() && side.values)
            error += side.values->undoingErrorAt(*side.file.image, channel, value);
    }
    return error;
}

bool hasValueMap(const Document& document) {
    return std::any_of(document.sides.begin(), document.sides.end(),
                       [](const Side& side) { return side.isFile() && side.values; });
}

/// Two files, as `warplens-cli diff` sees them.
struct FilePair {
    SideTypes types;
    std::vector<ValuePair> sample;
    Tolerance tolerance;

    explicit FilePair(const Document& document)
        : types{typeOfFile(document.sides[0]), typeOfFile(document.sides[1])} {
        const auto valueOf = [&](const Side& side, const ValuePosition& at) -> Number {
            const auto& map = side.values;
            const Number stored = numbersOf(*side.file.image)
                                      .at(at.item, map ? map->partnerOf(at.channel) : at.channel,
                                          at.pixel.y, at.pixel.x);
            return map ? map->undone(map->partnerOf(at.channel), stored) : stored;
        };
        const Shape& shape = document.sides[0].file.image->pixels.shape();
        for (const ValuePosition& at : samplePositions(shape))
            sample.push_back({at, valueOf(document.sides[0], at), valueOf(document.sides[1], at)});
        tolerance = toleranceForTypes(types, sample);
        if (!hasValueMap(document))
            return;
        std::vector<double> errors;
        for (const ValuePair& pair : sample)
            errors.push_back(undoingErrorIn(document, pair.at.channel, pair.smallerMagnitude()));
        tolerance.absolute += std::max(ordinaryMagnitude(errors), undoingErrorIn(document, 0, 0));
        tolerance.statement += ", plus the file's own precision";
    }
};

} // namespace

Tolerance toleranceFor(const Comparison& comparison, const Piece& first, const Piece& second,
                       Index item) {
    const Document& document = comparison.document();
    const auto& sides = document.sides;
    if (document.tolerance)
        return typedTolerance(*document.tolerance);
    if (sides[0].isFile() && sides[1].isFile())
        return FilePair(document).tolerance;

    const int ours = sides[1].isFile() ? 0 : 1;
    const Job& job = comparison.job(ours);
    const Image& source = job.source();
    const auto typeOf = [](const Side& side, const Piece& piece) {
        return side.isFile() ? typeOfFile(side) : piece.numbers().type;
    };
    Finishing finishing{numberTypeOf(source.storedType),
                        numberTypeOf(job.storedOutputType()),
                        {typeOf(sides[0], first), typeOf(sides[1], second)},
                        ours,
                        job.rounding() == Rounding::Truncate,
                        document.warp.convention == Convention::Theta ||
                            document.warp.convention == Convention::ThetaAligned};
    if (hasValueMap(document))
        finishing.undoingError = [&document](Index channel, double value) {
            return undoingErrorIn(document, channel, value);
        };

    const Piece& piece = ours == 0 ? first : second;
    // Large ids that are shifted by whole pixels must not get the slack of a blend.
    if (piece.stored.data && !source.storedType.isFloat() && job.warp() &&
        job.warp()->mode != Interpolation::Nearest)
        return exactTolerance(finishing, "values are only moved");
    const NumberView values = numbersOf(source).item(item);
    const double magnitude = source.range.largestMagnitude();
    if (job.resize())
        return resizeTolerance(values, magnitude, *job.resize(), finishing);
    if (!job.grid())
        return operationTolerance(values, magnitude,
                                  job.warp() ? Operation(*job.warp()) : *job.sheet(), finishing);
    return operationTolerance(values, magnitude, GridSample{piece.grid.view(), job.gridOptions()},
                              finishing, piece.window);
}

std::optional<Bias> biasBetweenFiles(const Document& document) {
    const FilePair files(document);
    return biasBetween(files.types, files.tolerance, files.sample);
}

} // namespace warplens
