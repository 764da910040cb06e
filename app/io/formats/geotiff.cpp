// The tags of GeoTIFF and GDAL. Coordinate systems are only copied, never interpreted, so libtiff
// is enough; libgeotiff would bring in PROJ and its database.

#include "app/io/formats/formats.h"
#include "app/io/formats/tiff_file.h"
#include "app/io/georeference.h"
#include "app/io/nodata.h"

#include <algorithm>

namespace warplens {
namespace {

enum GeoTag : std::uint32_t {
    kPixelScaleTag = 33550,
    kTiePointsTag = 33922,
    kMatrixTag = 34264,
    kKeysTag = 34735,
    kKeyNumbersTag = 34736,
    kKeyTextsTag = 34737,
    kGdalMetadataTag = 42112,
    kGdalNodataTag = 42113,
    kCameraTag = 50844
};

/// libtiff describes a tag that it does not know by itself, and other libraries in the process may
/// have described it otherwise. So the description says how to ask for it.
template <class Value>
std::vector<Value> tagValues(const Tiff& tiff, GeoTag tag, TIFFDataType type) {
    const TIFFField* field = TIFFFindField(tiff.get(), tag, TIFF_ANY);
    if (!field || TIFFFieldDataType(field) != type || !TIFFFieldPassCount(field))
        return {};
    const Value* values = nullptr;
    std::uint32_t count = 0;
    std::uint16_t shortCount = 0;
    if (TIFFFieldReadCount(field) == TIFF_VARIABLE2)
        TIFFGetField(tiff.get(), tag, &count, &values);
    else
        TIFFGetField(tiff.get(), tag, &shortCount, &values);
    return values ? std::vector(values, values + count + shortCount) : std::vector<Value>();
}

std::string tagText(const Tiff& tiff, GeoTag tag) {
    const TIFFField* field = TIFFFindField(tiff.get(), tag, TIFF_ASCII);
    if (const char* text = nullptr; field && !TIFFFieldPassCount(field))
        return TIFFGetField(tiff.get(), tag, &text) && text ? text : "";
    const std::vector<char> letters = tagValues<char>(tiff, tag, TIFF_ASCII);
    return {letters.begin(), std::find(letters.begin(), letters.end(), '\0')};
}

template <class Values>
void setTag(const Tiff& tiff, GeoTag tag, TIFFDataType type, const Values& values) {
    if (values.empty())
        return;
    static std::array<char, 8> name{"GeoTIFF"};
    const TIFFFieldInfo description{tag, TIFF_VARIABLE2, TIFF_VARIABLE2, type, FIELD_CUSTOM, 1,
                                    1,   name.data()};
    if (!TIFFFindField(tiff.get(), tag, TIFF_ANY))
        TIFFMergeFieldInfo(tiff.get(), &description, 1);
    // A text counts its final zero.
    const auto count = static_cast<std::uint32_t>(values.size() + (type == TIFF_ASCII ? 1 : 0));
    if (TIFFFieldPassCount(TIFFFieldWithTag(tiff.get(), tag)))
        TIFFSetField(tiff.get(), tag, count, values.data());
    else
        TIFFSetField(tiff.get(), tag, values.data());
}

/// GDAL trusts stored statistics, and those of a scene are not those of its tiles.
std::string withoutStatistics(const std::string& xml) {
    constexpr std::string_view kEnd = "</Item>";
    std::string kept;
    std::size_t copied = 0;
    for (std::size_t at = 0; (at = xml.find("<Item name=\"STATISTICS_", copied)) != xml.npos;) {
        kept.append(xml, copied, at - copied);
        copied = std::min(xml.find(kEnd, at), xml.size() - kEnd.size()) + kEnd.size();
    }
    kept.append(xml, copied);
    return kept.find("<Item") == kept.npos ? "" : kept;
}

/// What libtiff needs to read bytes in memory.
struct TiffInMemory {
    std::string_view bytes;
    toff_t position = 0;

    static TiffInMemory& of(thandle_t handle) { return *static_cast<TiffInMemory*>(handle); }

    static tmsize_t read(thandle_t handle, void* into, tmsize_t count) {
        auto& [bytes, position] = of(handle);
        const std::size_t copied =
            bytes.copy(static_cast<char*>(into), count, std::min<toff_t>(position, bytes.size()));
        position += copied;
        return static_cast<tmsize_t>(copied);
    }
    static toff_t seek(thandle_t handle, toff_t offset, int from) {
        auto& [bytes, position] = of(handle);
        return position = offset + (from == SEEK_CUR   ? position
                                    : from == SEEK_END ? bytes.size()
                                                       : 0);
    }
    static toff_t size(thandle_t handle) { return of(handle).bytes.size(); }
};

} // namespace

SharedGeoreference georeferenceInTiff(std::string_view bytes) {
    TiffInMemory memory{bytes};
    const Tiff tiff([&](TIFFOpenOptions* options) {
        return TIFFClientOpenExt(
            "GeoJP2", "rm", &memory, TiffInMemory::read,
            [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; }, TiffInMemory::seek,
            [](thandle_t) { return 0; }, TiffInMemory::size, nullptr, nullptr, options);
    });
    FileFacts facts;
    if (tiff.get())
        readGeoTags(tiff, {}, facts);
    return facts.georeference;
}

void readGeoTags(const Tiff& tiff, StoredType type, FileFacts& facts) {
    Georeference place{tagValues<std::uint16_t>(tiff, kKeysTag, TIFF_SHORT),
                       tagValues<double>(tiff, kKeyNumbersTag, TIFF_DOUBLE),
                       tagText(tiff, kKeyTextsTag),
                       tagValues<double>(tiff, kPixelScaleTag, TIFF_DOUBLE),
                       tagValues<double>(tiff, kTiePointsTag, TIFF_DOUBLE),
                       tagValues<double>(tiff, kMatrixTag, TIFF_DOUBLE),
                       tagValues<double>(tiff, kCameraTag, TIFF_DOUBLE)};
    if (!place.keys.empty() || !place.tiePoints.empty() || !place.matrix.empty() ||
        !place.camera.empty())
        facts.georeference = std::make_shared<const Georeference>(std::move(place));
    setNodata(facts, tagText(tiff, kGdalNodataTag), type);
    facts.gdalMetadata = withoutStatistics(tagText(tiff, kGdalMetadataTag));
}

void writeGeoTags(const Tiff& tiff, const FileFacts& facts) {
    setTag(tiff, kGdalNodataTag, TIFF_ASCII, facts.nodataText);
    setTag(tiff, kGdalMetadataTag, TIFF_ASCII, facts.gdalMetadata);
    if (!facts.georeference)
        return;
    const Georeference& place = *facts.georeference;
    setTag(tiff, kKeysTag, TIFF_SHORT, place.keys);
    setTag(tiff, kKeyNumbersTag, TIFF_DOUBLE, place.keyNumbers);
    setTag(tiff, kKeyTextsTag, TIFF_ASCII, place.keyTexts);
    setTag(tiff, kPixelScaleTag, TIFF_DOUBLE, place.pixelScale);
    setTag(tiff, kTiePointsTag, TIFF_DOUBLE, place.tiePoints);
    setTag(tiff, kMatrixTag, TIFF_DOUBLE, place.matrix);
    setTag(tiff, kCameraTag, TIFF_DOUBLE, place.camera);
}

} // namespace warplens
