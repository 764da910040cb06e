// What the reader and the writer of TIFF share.
#pragma once

#include "app/io/image.h"

#include <tiffio.h>

#include <array>

namespace warplens {

/// An open file, with libtiff's last complaint kept instead of printed.
class Tiff {
public:
    template <class Open>
    explicit Tiff(const Open& open) {
        const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(
            TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
        TIFFOpenOptionsSetErrorHandlerExtR(options.get(), remember, &m_complaint);
        TIFFOpenOptionsSetWarningHandlerExtR(options.get(), rememberLostData, &m_complaint);
        m_file.reset(open(options.get()));
    }

    [[nodiscard]] TIFF* get() const { return m_file.get(); }
    [[nodiscard]] const std::string& complaint() const { return m_complaint; }
    /// For complaints about tags that libtiff then did without.
    void forgive() const { m_complaint.clear(); }

    template <class Value>
    [[nodiscard]] Value field(std::uint32_t tag) const {
        Value value{};
        TIFFGetFieldDefaulted(get(), tag, &value);
        return value;
    }

private:
    static int remember(TIFF*, void* complaint, const char*, const char* format, va_list values) {
        std::array<char, 200> text{};
        if (std::vsnprintf(text.data(), text.size(), format, values) > 0)
            *static_cast<std::string*>(complaint) = text.data();
        return 1;
    }

    /// The JPEG and fax decoders only warn of damage, and make up the pixels.
    static int rememberLostData(TIFF* file, void* complaint, const char* module, const char* format,
                                va_list values) {
        const std::string_view from = module ? module : "";
        std::string warning;
        remember(file, &warning, module, format, values);
        if (from.starts_with("Fax") || (from == "JPEGLib" && (warning.starts_with("Corrupt") ||
                                                              warning.starts_with("Premature"))))
            *static_cast<std::string*>(complaint) = warning;
        return 1;
    }

    mutable std::string m_complaint;
    std::unique_ptr<TIFF, void (*)(TIFF*)> m_file{nullptr, TIFFClose};
};

/// Reads the current page's GeoTIFF and GDAL tags: the georeference, nodata and the metadata.
void readGeoTags(const Tiff& tiff, StoredType type, FileFacts& facts);
void writeGeoTags(const Tiff& tiff, const FileFacts& facts);

} // namespace warplens
