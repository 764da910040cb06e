// Every limit that decides what the search tries, and what it accepts. A level is one step of an
// integer source. "Left over" is the share of the output's variance that a fit does not account
// for.
#pragma once

#include "gpu/core/geometry.h"

namespace warplens::explain::limits {

// What can be searched

/// With fewer, too much would fit by chance.
constexpr Index kFewestPixels = 64;
/// Beyond these, a search that finds nothing takes minutes, so none starts unasked. 2048² is
/// within.
constexpr Index kMostOutputPixelsUnasked = 4'200'000;
constexpr Index kMostSourcePixelsUnasked = 25'000'000;
/// The memory that a search takes for each value of one item of the output.
constexpr double kSearchBytesPerValue = 32;
/// Candidates are tried on this many pixels before any is checked on all.
constexpr Index kSampledPixels = 3000;
/// A value that lies this many times the picture's range beyond it stands for missing data.
constexpr double kWildSpans = 20;

// How alike a geometry is, by what is left over

/// With more, aligning from there is hopeless.
constexpr double kWorthAligning = 0.75;
/// With more, it shows another part of the source.
constexpr double kUnlike = 0.45;
/// With more, the nearest fit is no help.
constexpr double kNoLikeness = 0.5;
/// With less, it is in the right place, whether or not it explains the pixels.
constexpr double kInPlace = 0.05;
/// With less, matching features could not find a better place.
constexpr double kSurelyInPlace = 0.004;
/// A guess is tried in full if it leaves at most `times` the best one's, `plus` this.
struct NearTheBest {
    double times;
    double plus;

    [[nodiscard]] constexpr bool admits(double leftOver, double least) const {
        return leftOver <= times * least + plus && leftOver < 0.9;
    }
};
constexpr NearTheBest kLikelyMatrix{2, 0.004};
/// The score assumes a usual filter, which fits an enlarging `area` resize badly. So the places of
/// resizes get a looser limit.
constexpr NearTheBest kLikelyPlacement{3, 0.03};
/// Among places that differ by a pixel, only the best are worth all the libraries' resizes.
constexpr NearTheBest kBestPlacement{1.3, 0.0005};
/// Ways to decode or to make grey that differ only in their rounding all get a search.
constexpr NearTheBest kLikelyFront{1.5, 0.0001};
/// An order of the channels is tried if it leaves at most this many times what the other does.
constexpr double kLikelyOrder = 2;
/// Wide filters are slow, and are left out where a plain one is far better.
constexpr NearTheBest kLikelyWideFilter{6, 0.002};

// Coordinates, in source pixels

constexpr double kStandardErrorsOfSlack = 7;
constexpr double kLeastSlack = 0.001;
/// More would forgive what is not a coordinate's fault.
constexpr double kMostSlack = 0.012;
/// For nearest and for OpenCV 4, whose steps make an estimate worse than its statistics say.
constexpr double kSteppedSlack = 0.004;
/// OpenCV 4 rounds coordinates to 1/32 of a pixel.
constexpr double kCoarseSlack = 1.0 / 64 + kSteppedSlack;
/// Two matrices count as one within this. It also covers one that was printed with four decimals.
constexpr double kSameMatrix = 0.05;
/// The rim reaches this far past the filter's own taps, to take in an edge test that is too strict.
constexpr double kRimWidth = 1;
/// A usual pipeline is worth comparing with if its samples lie within this many output pixels.
constexpr double kNearUsual = 3;

// Filters

/// From this shrink on, a plain filter skips pixels.
constexpr double kAliasingShrink = 1.5;
/// A Gaussian whose sigma is more than this share of the shrink is a blur, and no antialiasing.
constexpr double kWidestGaussian = 0.6;

// Values, in levels

/// A sampling whose median error is above this cannot be mended by any rounding.
constexpr double kHopelessError = 1.3;
/// A float source whose range is this many times that of most of its values has nodata or hot
/// pixels, which must not widen its level.
constexpr double kOutlyingSpans = 3;
/// What `close` and `check` forgive in any one value.
constexpr double kCloseError = 1.001;
constexpr double kCloseRms = 0.75;
/// What the order of float32 operations can change, which even `--exact` forgives.
constexpr double kFloatNoise = 0.001;
/// Channels or a normalisation that change less than this are the same, but for their digits.
constexpr double kLeastEffect = 0.2;
/// Rounding errs both ways, and truncating leans by 0.5.
constexpr double kMostLean = 0.3;
/// A tone curve or a blur that accounts for this share of a small residual is not rounding.
constexpr double kPatternShare = 0.3;
/// A hint is given if it accounts for this share of the squared residual.
constexpr double kTellingShare = 0.5;
/// What a trip through 8-bit YUV leaves in the luma, and in the mean colour of a block.
constexpr double kYuvNoise = 1.25;
/// A way through YUV with one more mistake must leave at most this share of the error.
constexpr double kClearlyBetter = 0.6;
/// If the luma's error is at most this share of the colours', it is the chroma that differs.
constexpr double kLumaShare = 0.6;

// Damage

/// Of the sampled pixels, and of the output's area unless it was plainly never written.
constexpr double kLargestDamagedShare = 0.45;
constexpr double kLeastDamageInLevels = 8;

} // namespace warplens::explain::limits
