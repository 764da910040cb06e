// A pipeline that is one affine warp, as the one call that people write for it.
#pragma once

#include "app/export/code.h"

namespace warplens {

/// Null unless that is all that the job does.
const Step* onlyAffineWarp(const Job& job);

std::string singleWarpCode(const Job& job, const Step& step, CodeFlavour flavour);

/// OpenCV's names, without "cv2.".
std::string_view openCvName(Interpolation mode);
std::string_view openCvName(WarpPadding padding);

/// One value for each channel, parted by commas. `notANumber` is how the language spells that.
std::string fillList(const Fill& fill, Index channels, const char* notANumber);

} // namespace warplens
