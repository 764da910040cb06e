#include "app/io/formats/png_rows.h"

#include "gpu/core/tensor.h"

#include <libdeflate.h>

#include <cstdlib>

namespace warplens {
namespace {

constexpr int kDeflateLevel = 4;
constexpr std::uint8_t kPaethFilter = 4;

/// Both rows start with `step` zeros, which stand for the pixel left of the image. The 16-bit
/// arithmetic lets the compiler vectorise it.
void filterRow(const std::uint8_t* __restrict row, const std::uint8_t* __restrict above, Index step,
               Index bytes, std::uint8_t* __restrict filtered) {
    for (Index i = 0; i < bytes; ++i) {
        const std::int16_t left = row[i];
        const std::int16_t up = above[i + step];
        const std::int16_t corner = above[i];
        const auto fromLeft = static_cast<std::int16_t>(std::abs(up - corner));
        const auto fromUp = static_cast<std::int16_t>(std::abs(left - corner));
        const auto fromCorner = static_cast<std::int16_t>(std::abs(left + up - 2 * corner));
        const std::int16_t other = fromUp <= fromCorner ? up : corner;
        filtered[i] = static_cast<std::uint8_t>(
            row[i + step] - (fromLeft <= std::min(fromUp, fromCorner) ? left : other));
    }
}

} // namespace

std::vector<std::uint8_t> packPngRows(const TensorView& pixels) {
    const Shape line = pixels.shape.withSize({pixels.shape.width, 1});
    const Index step = line.channels * bytesPerValue(pixels.type);
    const Index bytes = line.width * step;
    std::vector<std::uint8_t> row(step + bytes);
    std::vector<std::uint8_t> above(step + bytes);
    std::vector<std::uint8_t> filtered(pixels.shape.height * (1 + bytes), kPaethFilter);
    for (Index y = 0; y < pixels.shape.height; ++y) {
        copyValues(pixels.crop({0, y, line.width, 1}),
                   MutableTensorView::packed(reinterpret_cast<std::byte*>(&row[step]), pixels.type,
                                             line, Packing::Interleaved));
        for (Index i = step; pixels.type == PixelType::U16 && i < step + bytes; i += 2)
            std::swap(row[i], row[i + 1]);
        filterRow(row.data(), above.data(), step, bytes, &filtered[y * (1 + bytes) + 1]);
        row.swap(above);
    }
    thread_local const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)>
        compressor(libdeflate_alloc_compressor(kDeflateLevel), libdeflate_free_compressor);
    if (!compressor)
        throw std::bad_alloc();
    std::vector<std::uint8_t> packed(
        libdeflate_zlib_compress_bound(compressor.get(), filtered.size()));
    packed.resize(libdeflate_zlib_compress(compressor.get(), filtered.data(), filtered.size(),
                                           packed.data(), packed.size()));
    return packed;
}

} // namespace warplens
