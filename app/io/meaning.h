// How much of what an image's values mean each format can hold.
#pragma once

#include "app/io/write.h"

namespace warplens {

/// What a file of this format could not say about the image, such as "georeferencing".
std::vector<std::string> meaningLostIn(FileFormat format, const Image& image);

/// Such as "a .png file does not keep the georeferencing or the nodata value".
std::string describeLoss(const Path& file, const std::vector<std::string>& lost);

/// The image as a writer takes it. Its pixels are the samples to store, of `facts.bits` if that is
/// set, and they are indices if it has a palette. Where a picture format lacks the polarity or the
/// depth, the values are changed so that the picture looks the same. Not for npy.
Image asHeldBy(FileFormat format, const Image& image);

} // namespace warplens
