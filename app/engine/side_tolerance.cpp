#include "app/engine/side_tolerance.h"

#include "app/document/moved_values.h"
#include "gpu/compare/operation_tolerance.h"
#include "gpu/compare/pipeline_tolerance.h"

namespace warplens {
namespace {

using StoringError = std::function<double(Index channel, double value)>;

/// Empty unless a file has stages of its own.
StoringError storingErrorOf(const Comparison& comparison) {
    std::vector<const FileSide*> files;
    for (const int side : {0, 1}) {
        if (const FileSide* file = comparison.file(side); file && file->hasStages())
            files.push_back(file);
    }
    if (files.empty())
        return {};
    return [files](Index channel, double value) {
        double error = 0;
        for (const FileSide* file : files)
            error += file->storingErrorAt(channel, value);
        return error;
    };
}

/// Two files, as `warplens-cli diff` sees them.
struct FilePair {
    SideTypes types;
    std::vector<ValuePair> sample;
    Tolerance tolerance;

    explicit FilePair(const Comparison& comparison)
        : types{comparison.file(0)->type(), comparison.file(1)->type()},
          sample(samplePairs(comparison.file(0)->numbers(), comparison.file(1)->numbers(),
                             Region::whole(comparison.file(0)->shape().size()))),
          tolerance(toleranceForTypes(types, sample)) {
        const StoringError storingError = storingErrorOf(comparison);
        if (!storingError)
            return;
        std::vector<double> errors;
        for (const ValuePair& pair : sample)
            errors.push_back(storingError(pair.at.channel, pair.smallerMagnitude()));
        tolerance.absolute += std::max(ordinaryMagnitude(errors), storingError(0, 0));
        tolerance.statement += ", plus the file's own precision";
    }
};

/// The steps that stages asked for, without those that only change the type for them.
std::vector<const Step*> ownStepsOf(const Job& job) {
    std::vector<const Step*> own;
    for (const Step& step : job.steps()) {
        if (const auto* change = step.as<ValueChange>(); !change || !change->isIncidental)
            own.push_back(&step);
    }
    return own;
}

bool choosesBetweenTies(const Step& step) {
    return step.as<Warp>() || step.as<Perspective>() || step.as<GridStep>();
}

/// One warp or one grid, straight on the source's own values.
Tolerance singleOperationTolerance(const Job& job, const Step& step, const Piece& piece, Index item,
                                   Finishing finishing) {
    const auto* last = job.steps().back().as<ValueChange>();
    finishing.truncates = last && last->finish.kind == Finish::Kind::Truncate;
    const auto* stage = job.pipeline()[step.stage].as<stage::Warp>();
    finishing.normalisesCoordinates = stage && (stage->convention == Convention::Theta ||
                                                stage->convention == Convention::ThetaAligned);

    const Image& source = job.source();
    const NumberView values = numbersOf(source).item(item);
    const double magnitude = source.range.largestMagnitude();
    if (const auto* grid = step.as<GridStep>())
        return operationTolerance(values, magnitude, GridSample{piece.grid.view(), grid->options},
                                  finishing, piece.region);
    // Large ids that are shifted by whole pixels must not get the slack of a blend.
    if (piece.stored.data && !source.storedType.isFloat() && !step.picksValues())
        return exactTolerance(finishing, "values are only moved");
    return operationTolerance(values, magnitude, *step.as<Warp>(), finishing);
}

Tolerance chainTolerance(const Job& job, const Region& region, Index item,
                         const Finishing& finishing) {
    // What is computed whole before a warp serves here too, if it leaves no doubt but a decoder's.
    static const std::unique_ptr<Backend> reference = makeBackend(BackendKind::Reference);
    const std::span<const Step> before = std::span(job.steps()).first(job.firstStepOfRegions());
    const bool decodes = before.size() == 1 && before.front().as<YuvDecode>();
    const bool isExact = std::all_of(before.begin(), before.end(), [](const Step& step) {
        return step.picksValues() && !choosesBetweenTies(step);
    });
    const auto [input, firstStep] =
        decodes || isExact ? job.start(*reference, item) : Job::Start{job.source().pixels, 0};
    return pipelineTolerance(input, decodes ? decodingDoubtIn(input.type()) : 0,
                             job.source().range.largestMagnitude(),
                             std::span(job.steps()).subspan(firstStep), item, region,
                             {finishing.result, finishing.sides, finishing.undoingError});
}

} // namespace

bool givesNormalisedValues(const Job& job) {
    const Image& source = job.source();
    const ValueRange before = source.rangeOfData.value_or(source.range);
    const double after = job.rangeAfter(before).largestMagnitude();
    return after <= kLargestNormalisedMagnitude &&
           (source.storedType.isFloat() || after < before.largestMagnitude());
}

Tolerance toleranceFor(const Comparison& comparison, const Piece& first, const Piece& second,
                       Index item) {
    if (const std::optional<double> typed = comparison.document().tolerance)
        return typedTolerance(*typed);
    for (const Side& side : comparison.document().sides) {
        if (side.codeTolerance)
            return *side.codeTolerance;
    }
    if (comparison.file(0) && comparison.file(1))
        return FilePair(comparison).tolerance;

    const int ours = comparison.file(1) ? 0 : 1;
    const Job& job = comparison.job(ours);
    const SideTypes types{comparison.type(0), comparison.type(1)};
    if (traitsOf(types[0]).isInteger() != traitsOf(types[1]).isInteger() &&
        givesNormalisedValues(job))
        return toleranceOfNormalisedWholes(types);
    const Finishing finishing{.source = job.program().source().type,
                              .result = types[ours],
                              .sides = types,
                              .ours = ours,
                              .undoingError = storingErrorOf(comparison)};

    const std::vector<const Step*> steps = ownStepsOf(job);
    const Piece& piece = ours == 0 ? first : second;
    if (steps.size() == 1 && (steps.front()->as<Warp>() || steps.front()->as<GridStep>()))
        return singleOperationTolerance(job, *steps.front(), piece, item, finishing);
    if (onlyMovesValues(job) &&
        std::none_of(job.steps().begin(), job.steps().end(), choosesBetweenTies))
        return exactTolerance(finishing, "values are only moved");
    return chainTolerance(job, piece.region, item, finishing);
}

std::optional<Bias> biasBetweenFiles(const Comparison& comparison) {
    const FilePair files(comparison);
    return biasBetween(files.types, files.tolerance, files.sample);
}

} // namespace warplens
