#include "app/io/formats/formats.h"
#include "app/io/stored_values.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfPartType.h>

#include <algorithm>
#include <cstring>
#include <set>

namespace warplens {
namespace {

/// The file sorts them by name, which puts A and B before R. Each layer gets the usual ones first.
std::vector<std::string> channelsInOrder(const Imf::ChannelList& channels) {
    std::vector<std::string> names;
    for (auto channel = channels.begin(); channel != channels.end(); ++channel)
        names.emplace_back(channel.name());
    const auto rank = [](const std::string& name) {
        const std::size_t leaf = name.rfind('.') + 1;
        constexpr std::array kUsual{"r", "g", "b", "x", "y", "z", "a"};
        return std::pair(name.substr(0, leaf),
                         std::find(kUsual.begin(), kUsual.end(), lowerCase(name.substr(leaf))) -
                             kUsual.begin());
    };
    std::stable_sort(names.begin(), names.end(),
                     [&](const std::string& a, const std::string& b) { return rank(a) < rank(b); });
    return names;
}

std::vector<Band> exrBands(const std::vector<std::string>& names) {
    const bool colour = names.size() >= 3 && names[0] == "R" && names[1] == "G" && names[2] == "B";
    std::vector<Band> bands = pictureBands(colour ? 3 : 1);
    for (std::size_t i = bands.size(); i < names.size(); ++i)
        bands.push_back(names[i] == "A" ? Band::MultipliedAlpha : Band::Other);
    return bands;
}

/// The channels' own type; where they differ, the narrowest that holds them all.
StoredType commonType(const Imf::ChannelList& channels, const std::string& file) {
    std::set<Imf::PixelType> types;
    for (auto entry = channels.begin(); entry != channels.end(); ++entry) {
        if (entry.channel().xSampling != 1 || entry.channel().ySampling != 1)
            refuse(file, "its channel ", printable(entry.name()),
                   " is subsampled, which cannot be read; save it as RGB");
        types.insert(entry.channel().type);
    }
    if (types.contains(Imf::UINT))
        return types.size() == 1 ? StoredType{'u', 4} : StoredType{'f', 8};
    return {'f', types.contains(Imf::FLOAT) ? 4 : 2};
}

/// The library has no float64, so each such value was read as 32 bits into its place.
void widenInPlace(const StoredArray& values, const std::vector<Imf::PixelType>& types) {
    std::byte* place = values.bytes().data();
    for (Index i = 0; i < values.shape().values(); ++i, place += sizeof(double)) {
        const auto wide = static_cast<double>(
            decodeExactly({types[i % types.size()] == Imf::UINT ? 'u' : 'f', 4}, place));
        std::memcpy(place, &wide, sizeof wide);
    }
}

/// The library allocates and clears whatever a header claims, before it finds the file too short.
void checkExrClaims(FileReader& file) {
    constexpr Index kMostRowsInBlock = 256;
    constexpr Index kMultiPart = 0x1000;
    const bool manyHeaders = (littleEndianAt(file.readText(0, 8), 4, 4) & kMultiPart) != 0;
    // An attribute is its name, its type, its length and its value. An empty name ends a header.
    for (Index at = 8;;) {
        const std::string head = file.readText(at, 600);
        const std::size_t nameEnd = head.find('\0');
        if (nameEnd == 0 && (!manyHeaders || head[1] == '\0'))
            return;
        const std::size_t typeEnd = nameEnd == 0 ? 0 : head.find('\0', nameEnd + 1);
        const auto value = static_cast<Index>(typeEnd + 5);
        at += nameEnd == 0 ? 1 : value + littleEndianAt(head, value - 4, 4);
        const auto top = static_cast<std::int32_t>(littleEndianAt(head, value + 4, 4));
        const auto bottom = static_cast<std::int32_t>(littleEndianAt(head, value + 12, 4));
        if (typeEnd == std::string::npos || at >= file.size() ||
            (head.starts_with("dataWindow") &&
             (Index{bottom} - top) / kMostRowsInBlock > file.size() / 8))
            refuse(file.name(),
                   "the file is damaged or cut short: its header claims more than it holds");
    }
}

Decoded readParts(const std::string& name, const ReadOptions& options) {
    Imf::MultiPartInputFile parts(name.c_str(), 0, false);
    const auto [first, count] = chosenPages(options, parts.parts(), name);
    const Imf::Header& header = parts.header(static_cast<int>(first));
    if (header.hasType() && Imf::isDeepData(header.type()))
        refuse(name, "it is a deep image, with any number of samples in a pixel, which cannot be "
                     "read; flatten it first");
    const Imath::Box2i region = header.dataWindow();
    const std::vector<std::string> channels = channelsInOrder(header.channels());
    const StoredType stored = commonType(header.channels(), name);
    std::vector<Imf::PixelType> types(channels.size());
    for (std::size_t c = 0; c < channels.size(); ++c)
        types[c] = stored.bytes == 2                                  ? Imf::HALF
                   : header.channels()[channels[c]].type == Imf::UINT ? Imf::UINT
                                                                      : Imf::FLOAT;
    const Shape shape{count, std::ssize(channels), Index{region.max.y} - region.min.y + 1,
                      Index{region.max.x} - region.min.x + 1};
    const StoredArray values(stored, shape, name);

    for (Index item = 0; item < count; ++item) {
        Imf::InputPart part(parts, static_cast<int>(first + item));
        if (part.header().dataWindow() != region ||
            !(part.header().channels() == header.channels()))
            refuse(name, "its pages differ in size or channels, so they make no batch");
        if (!part.isComplete())
            refuse(name, "the file is cut short");
        const std::size_t pixelBytes = shape.channels * stored.bytes;
        Imf::FrameBuffer frame;
        for (Index c = 0; c < shape.channels; ++c)
            frame.insert(channels[c],
                         Imf::Slice::Make(types[c], values.address(item, c, 0, 0), region,
                                          pixelBytes, pixelBytes * shape.width));
        part.setFrameBuffer(frame);
        // The row that the file holds last goes first, so that a cut is found at once.
        part.readPixels(header.lineOrder() == Imf::DECREASING_Y ? region.min.y : region.max.y);
        part.readPixels(region.min.y, region.max.y);
    }

    if (stored.bytes == 8)
        widenInPlace(values, types);

    std::string listed = "channels";
    for (const std::string& channel : channels)
        listed += ' ' + printable(channel);
    FileFacts facts{.pages = parts.parts(), .bands = exrBands(channels), .notes = {listed}};
    if (region != header.displayWindow())
        facts.notes.push_back(
            fmt::format("the data window, from {}, {}", region.min.x, region.min.y));
    return {values, facts};
}

} // namespace

Decoded readExr(FileReader& file, const ReadOptions& options) {
    checkExrClaims(file);
    try {
        return readParts(file.name(), options);
    } catch (const Iex::BaseExc& error) {
        refuse(file.name(), "the file is damaged or cut short (", error.what(), ')');
    }
}

} // namespace warplens
