// Gain and bias, from the values that a sampling predicts and those that the user has.
#pragma once

#include "app/explain/candidate.h"

namespace warplens::explain {

struct ValueFit {
    ValueMap map;
    /// In the source's units: the median error of the worst channel.
    double typicalError = HUGE_VAL;
    /// The share of the output's variance that is left over: 0 for a match, 1 for no likeness.
    double leftOver = 1;
};

/// By least squares over the pixels inside the rim. With `robust`, a minority of wrong pixels
/// has no effect. `fit` gives the sampling, the rounding and the channel order.
ValueFit fitValues(const Evidence& evidence, const Candidate& fit, Rendering& rendering,
                   bool robust);
/// The better of the two channel orders, unrounded.
ValueFit fitValuesInEitherOrder(const Evidence& evidence, const Sampling& sampling);
ValueFit fitValuesInEitherOrder(const Evidence& evidence, const Sampling& sampling,
                                Rendering& rendering);

struct Normalisation {
    std::string name; ///< such as "divided by 255"; empty for values left as they are
    ValueMap map;
};

std::vector<Normalisation> wellKnownNormalisations(const Evidence& evidence, bool reversed);
/// The well-known normalisation that is within `levels` source levels of `map`, if there is one.
std::optional<Normalisation> knownNormalisation(const Evidence& evidence, const ValueMap& map,
                                                double levels);
/// The maps worth verifying for an estimated one, the simplest first.
std::vector<ValueMap> likelyMaps(const Evidence& evidence, const ValueMap& estimate);

} // namespace warplens::explain
