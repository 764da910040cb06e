// Image files through OpenCV, with the channels in RGB order.
#pragma once

#include "app/io/files.h"
#include "app/io/image.h"

namespace warplens {

enum class FileFormat { Png, Jpeg, Tiff, Bmp, Npy };

/// Refuses a file that is cut short, which OpenCV would show half grey.
Image decodeWithOpenCv(FileReader& file, FileFormat format);

/// For PNG, JPEG and BMP. `pixels` is one image that the format can hold.
void encodeWithOpenCv(AtomicFile& file, FileFormat format, const TensorView& pixels);

} // namespace warplens
