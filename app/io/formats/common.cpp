// What several readers share.

#include "app/io/formats/formats.h"
#include "app/text/format.h"
#include "gpu/core/contains.h"
#include "gpu/core/number_text.h"

#include <libexif/exif-data.h>

#include <algorithm>

namespace warplens {

void askFor(const std::string& field, const std::string& file, const std::string& why) {
    throw Error(ErrorKind::Input, fmt::format("{}: {}", file, why), field);
}

Index bigEndianAt(std::string_view bytes, Index at, int length) {
    std::uint64_t value = 0;
    for (Index i = at; i < at + length && at + length <= std::ssize(bytes); ++i)
        value = value << 8 | static_cast<std::uint8_t>(bytes[i]);
    return static_cast<Index>(value);
}

Index littleEndianAt(std::string_view bytes, Index at, int length) {
    const std::string_view number = bytes.substr(std::min(at, std::ssize(bytes)), length);
    return bigEndianAt(std::string(number.rbegin(), number.rend()), 0, length);
}

int exifOrientation(std::string_view block) {
    using namespace std::string_view_literals;
    constexpr std::string_view kPrefix = "Exif\0\0"sv;
    const std::string whole = fmt::format("{}{}", block.starts_with(kPrefix) ? "" : kPrefix, block);
    const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
        exif_data_new_from_data(reinterpret_cast<const unsigned char*>(whole.data()),
                                static_cast<unsigned>(whole.size())),
        exif_data_unref);
    const ExifEntry* entry =
        exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    if (!entry || entry->format != EXIF_FORMAT_SHORT || entry->size < 2)
        return 1;
    const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
    return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

std::pair<Index, Index> chosenPages(const ReadOptions& options, Index pages,
                                    const std::string& file) {
    if (options.page == ReadOptions::kAllPages)
        return {0, pages};
    if (options.page < 1 || options.page > pages)
        refuse(file, "it has ", countOf(pages, "page"), ", and so no page ", options.page);
    return {options.page - 1, 1};
}

std::string chosenKey(const ReadOptions& options, const std::vector<std::string>& keys,
                      const std::string& file) {
    constexpr std::size_t kMostListed = 12;
    if (keys.empty())
        refuse(file, "it holds no array");
    if (!options.key && keys.size() == 1)
        return keys.front();
    if (options.key && contains(keys, *options.key))
        return *options.key;
    std::string listed;
    for (std::size_t i = 0; i < std::min(keys.size(), kMostListed); ++i)
        listed += fmt::format("{}\"{}\"", i == 0 ? "" : ", ", printable(keys[i]));
    askFor("key", file,
           fmt::format("{}{}: {}{}",
                       options.key
                           ? fmt::format("it has no array \"{}\", but ", printable(*options.key))
                           : "it holds ",
                       countOf(std::ssize(keys), "array"), listed,
                       keys.size() > kMostListed ? " and more" : ""));
}

Layout chosenLayout(const Dimensions& dimensions, const ReadOptions& options,
                    const std::string& file) {
    std::optional<Layout> layout = options.layout;
    const std::string shape = formatDimensions(dimensions);
    const auto rank = std::ssize(dimensions);
    if (rank < 2 || rank > 4)
        refuse(file, "its shape is ", shape, ", and an image has 2, 3 or 4 axes");
    if (layout && rankOf(*layout) != rank)
        refuse(file, "its shape ", shape, " does not fit the layout ", nameOf(*layout));
    if (!layout)
        layout = options.channelsLast && rank > 2 ? (rank == 3 ? Layout::HWC : Layout::NHWC)
                                                  : guessLayout(dimensions);
    if (!layout)
        askFor("layout", file,
               fmt::format("its shape {} could have the channels first ({}chw) or last ({}hwc)",
                           shape, rank == 4 ? "n" : "", rank == 4 ? "n" : ""));
    return *layout;
}

double bytesOfArray(StoredType type, const Dimensions& dimensions) {
    double bytes = type.bytes;
    for (const Index side : dimensions)
        bytes *= static_cast<double>(side);
    return bytes;
}

void requireBytes(StoredType type, const Dimensions& dimensions, Index held,
                  const std::string& file) {
    if (std::any_of(dimensions.begin(), dimensions.end(), [](Index side) { return side < 1; }))
        refuse(file, "its shape ", formatDimensions(dimensions), " holds no values");
    if (const double needed = bytesOfArray(type, dimensions); needed > static_cast<double>(held))
        refuse(file, "the file is cut short, or shorter than its header says: the shape ",
               formatDimensions(dimensions), " needs ", formatNumber(needed, 15),
               " bytes, and it has ", held);
}

} // namespace warplens
