// Netpbm's PBM, PGM and PPM, as text or bytes, and PFM, which has the same header.

#include "app/io/formats/formats.h"
#include "gpu/core/number_text.h"

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

namespace warplens {
namespace {

/// Reads a file word by word, through its buffer.
class PnmWords {
public:
    explicit PnmWords(FileReader& file) : m_name(file.name()), m_stream(file.rewound()) {}

    /// Also takes the one space after it, unless `longest` ends it first.
    std::string next(std::size_t longest = 40) {
        std::string word;
        for (int letter = 0; word.size() < longest && (letter = getc_unlocked(m_stream)) != EOF;) {
            if (letter == '#') {
                while (letter != '\n' && letter != '\r' && letter != EOF)
                    letter = getc_unlocked(m_stream);
            } else if (letter != ' ' && (letter < '\t' || letter > '\r')) {
                word += static_cast<char>(letter);
                continue;
            }
            if (!word.empty())
                break;
        }
        if (word.empty())
            refuse(m_name, "the file is cut short");
        return word;
    }

    Index number(const char* what, Index lowest, Index highest, std::size_t longest = 40) {
        const std::string word = next(longest);
        Index value = -1;
        const char* end = word.data() + word.size();
        if (std::from_chars(word.data(), end, value).ptr != end || value < lowest ||
            value > highest)
            refuse(m_name, "the file is damaged: ", what, " is \"", printable(word),
                   "\", not a number from ", lowest, " to ", highest);
        return value;
    }

    [[nodiscard]] bool reachedEnd() const { return std::feof(m_stream) != 0; }
    [[nodiscard]] Index position() const { return ftello(m_stream); }

private:
    const std::string& m_name;
    std::FILE* m_stream;
};

Decoded readPfm(FileReader& file, PnmWords& words, const Shape& shape) {
    const std::optional<double> scale = toNumber(words.next());
    if (!scale || *scale == 0 || !std::isfinite(*scale))
        refuse(file.name(), "the file is damaged: its scale is not a number other than 0");
    const StoredType type{'f', 4};
    const Index start = words.position();
    requireBytes(type, dimensionsOf(shape, imageFileLayout(shape)), file.size() - start,
                 file.name());
    const StoredArray values(type, shape, file.name());
    const Index rowBytes = shape.width * shape.channels * type.bytes;
    // The bottom row comes first.
    for (Index row = 0; row < shape.height; ++row)
        file.read(start + row * rowBytes,
                  values.bytes().subspan((shape.height - 1 - row) * rowBytes, rowBytes));
    if (*scale > 0)
        values.swapByteOrder();
    Decoded decoded{values};
    if (std::abs(*scale) != 1)
        decoded.facts.notes.push_back("its scale of " + formatNumber(std::abs(*scale)) +
                                      " is not applied");
    return decoded;
}

StoredArray readPackedBits(FileReader& file, Index start, const Shape& shape) {
    std::vector<std::byte> row;
    const Index rowBytes = ceilDiv(shape.width, 8);
    requireBytes({}, {shape.height, rowBytes}, file.size() - start, file.name());
    StoredArray values({}, shape, file.name());
    row.resize(rowBytes);
    for (Index y = 0; y < shape.height; ++y) {
        file.read(start + y * rowBytes, row);
        std::byte* out = values.address(0, 0, y, 0);
        for (Index x = 0; x < shape.width; ++x)
            out[x] = row[x / 8] >> (7 - x % 8) & std::byte{1};
    }
    return values;
}

} // namespace

Decoded readPnm(FileReader& file, const ReadOptions&) {
    PnmWords words(file);
    const char kind = words.next(2).back();
    const Index width = words.number("the width", 1, INT32_MAX);
    const Shape shape{1, kind == '3' || kind == '6' || kind == 'F' ? 3 : 1,
                      words.number("the height", 1, INT32_MAX), width};
    if (kind == 'f' || kind == 'F')
        return readPfm(file, words, shape);

    const bool isBitmap = kind == '1' || kind == '4';
    const Index highest = isBitmap ? 1 : words.number("the highest value", 1, 65535);
    FileFacts facts;
    if (highest != 255 && highest != 65535)
        facts.bits = static_cast<int>(std::bit_width(static_cast<unsigned>(highest)));
    facts.whiteIsZero = isBitmap;
    if (isBitmap)
        facts.notes.emplace_back("1 is black");
    const Index start = words.position();
    if (kind == '4')
        return {readPackedBits(file, start, shape), facts};

    const bool isText = kind <= '3';
    const StoredType type{'u', highest > 255 ? 2 : 1};
    requireBytes(isText ? StoredType{} : type, dimensionsOf(shape, imageFileLayout(shape)),
                 file.size() - start, file.name());
    const StoredArray values(type, shape, file.name());
    if (!isText) {
        file.read(start, values.bytes());
        values.swapByteOrder();
    }
    for (Index i = 0; isText && i < shape.values(); ++i) {
        // A bitmap's digits need no space between them.
        const Index value = words.number("a value", 0, highest, isBitmap ? 1 : 40);
        std::memcpy(&values.bytes()[i * type.bytes], &value, type.bytes);
    }
    if (isText && !isBitmap && words.reachedEnd())
        refuse(file.name(), "the file may be cut short: no line end follows its last value");
    return {values, facts};
}

} // namespace warplens
