// A reader for each format. Each refuses a file that is cut short before it decodes the pixels,
// where the format allows, and checks the memory before it allocates.
#pragma once

#include "app/io/files.h"
#include "app/io/read_options.h"
#include "app/io/stored_array.h"

namespace warplens {

/// An image file's values, before its orientation and its palette are applied.
struct Decoded {
    StoredArray values;
    FileFacts facts{};
};

Decoded readPng(FileReader& file, const ReadOptions& options);
Decoded readJpeg(FileReader& file, const ReadOptions& options);
Decoded readTiff(FileReader& file, const ReadOptions& options);
Decoded readExr(FileReader& file, const ReadOptions& options);
Decoded readWebp(FileReader& file, const ReadOptions& options);
Decoded readAvif(FileReader& file, const ReadOptions& options);
Decoded readJpeg2000(FileReader& file, const ReadOptions& options);
Decoded readBmp(FileReader& file, const ReadOptions& options);
/// PBM, PGM, PPM and PFM.
Decoded readPnm(FileReader& file, const ReadOptions& options);
Decoded readFlo(FileReader& file, const ReadOptions& options);
Decoded readNpy(FileReader& file, const ReadOptions& options);
Decoded readNpz(FileReader& file, const ReadOptions& options);
Decoded readSafetensors(FileReader& file, const ReadOptions& options);
Decoded readOnnxTensor(FileReader& file, const ReadOptions& options);
Decoded readRaw(FileReader& file, const RawFormat& raw, const ReadOptions& options);

/// What a header says of the first image, as it is stored.
struct Outline {
    Size size;
    int orientation;
};

Outline pngOutline(FileReader& file);
Outline jpegOutline(FileReader& file);
Outline tiffOutline(FileReader& file);
Outline avifOutline(FileReader& file);
Outline jpeg2000Outline(FileReader& file);

/// Of a TIFF held in memory, as JPEG 2000 embeds one; null if it has none.
std::shared_ptr<const Georeference> georeferenceInTiff(std::string_view bytes);

std::vector<std::string> npzKeys(FileReader& file);
std::vector<std::string> safetensorsKeys(FileReader& file);

/// `start` is the file's first bytes.
bool looksLikeAvif(std::string_view start);
bool looksLikeJpeg2000(std::string_view start);
/// These two have no magic number.
bool looksLikeSafetensors(std::string_view start);
bool looksLikeOnnxTensor(std::string_view start);

/// Each takes one image as `asHeldBy` gives it for the format.
void writePng(AtomicFile& file, const Image& image);
void writeJpeg(AtomicFile& file, const TensorView& pixels, int quality);
void writeBmp(AtomicFile& file, const Image& image);
void writeTiff(AtomicFile& file, const Image& image);

/// Deflate cannot shrink anything by more, so a file that claims to is damaged.
constexpr double kMostDeflateRatio = 1040;

/// An unsigned number in a file's header; 0 past the end.
Index bigEndianAt(std::string_view bytes, Index at, int length);
Index littleEndianAt(std::string_view bytes, Index at, int length);

/// 1 to 8; 1 if the block has none. It may start with "Exif".
int exifOrientation(std::string_view block);

/// The pages to read, as the first from 0 and their number.
std::pair<Index, Index> chosenPages(const ReadOptions& options, Index pages,
                                    const std::string& file);

/// The one that `options` names, or the only one.
std::string chosenKey(const ReadOptions& options, const std::vector<std::string>& keys,
                      const std::string& file);

/// The chosen layout if it fits, or else the one that the shape suggests.
Layout chosenLayout(const Dimensions& dimensions, const ReadOptions& options,
                    const std::string& file);

/// In floating point, as a shape that is about to be refused may overflow any integer.
double bytesOfArray(StoredType type, const Dimensions& dimensions);

/// Refuses a shape that holds no values, or more than `held` bytes of them.
void requireBytes(StoredType type, const Dimensions& dimensions, Index held,
                  const std::string& file);

} // namespace warplens
