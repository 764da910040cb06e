// One ONNX TensorProto, as in the .pb files of ONNX's test data.
//
// It is walked in the file rather than parsed in memory, so that a large one that is cut short is
// refused without being read. Protobuf's wire format needs only a few lines for that.

#include "app/io/formats/formats.h"

#include <cstring>

namespace warplens {
namespace {

enum ProtoField {
    kDims = 1,
    kDataType = 2,
    kFloats = 4,
    kInt32s = 5,
    kInt64s = 7,
    kRawData = 9,
    kDoubles = 10,
    kUint64s = 11,
    kExternalData = 13
};
enum WireType { kVarint = 0, kFixed64 = 1, kSized = 2, kFixed32 = 5 };

std::optional<StoredType> onnxType(std::uint64_t code) {
    constexpr std::pair<std::uint64_t, StoredType> kTypes[] = {{1, {'f', 4}},
                                                               {2, {'u', 1}},
                                                               {3, {'i', 1}},
                                                               {4, {'u', 2}},
                                                               {5, {'i', 2}},
                                                               {6, {'i', 4}},
                                                               {7, {'i', 8}},
                                                               {9, {'b', 1}},
                                                               {10, {'f', 2}},
                                                               {11, {'f', 8}},
                                                               {12, {'u', 4}},
                                                               {13, {'u', 8}},
                                                               {16, StoredType::bfloat16()}};
    for (const auto& [known, type] : kTypes) {
        if (known == code)
            return type;
    }
    return std::nullopt;
}

class ProtoReader {
public:
    explicit ProtoReader(FileReader& file) : m_file(file), m_stream(file.rewound()) {}

    /// Calls `visit(field, wire type, end)` with the file at the value, which it may read. A single
    /// varint is given an `end` just past its start.
    template <class Visitor>
    void forEachField(const Visitor& visit) {
        while (m_at < m_file.size()) {
            const std::uint64_t tag = varint();
            const auto wire = static_cast<int>(tag & 7);
            if (wire != kVarint && wire != kFixed64 && wire != kSized && wire != kFixed32)
                refuse(m_file.name(), "the file is damaged: it is not a protobuf message");
            const std::uint64_t length = wire == kSized     ? varint()
                                         : wire == kFixed64 ? 8
                                         : wire == kFixed32 ? 4
                                                            : 1;
            if (length > static_cast<std::uint64_t>(m_file.size() - m_at))
                refuse(m_file.name(), "the file is cut short");
            const Index end = m_at + static_cast<Index>(length);
            visit(tag >> 3, wire, end);
            if (m_at < end && wire == kVarint)
                varint();
            else if (m_at < end)
                fseeko(m_stream, m_at = end, SEEK_SET);
        }
    }

    std::uint64_t varint() {
        std::uint64_t value = 0;
        for (int shift = 0; shift < 64; shift += 7, ++m_at) {
            const int byte = getc_unlocked(m_stream);
            if (byte == EOF)
                refuse(m_file.name(), "the file is cut short");
            value |= std::uint64_t{static_cast<unsigned>(byte) & 0x7F} << shift;
            if (byte < 0x80) {
                ++m_at;
                return value;
            }
        }
        refuse(m_file.name(), "the file is damaged: a number in it has no end");
    }

    void read(std::span<std::byte> into) {
        m_file.read(m_at, into);
        m_at += std::ssize(into);
    }

    [[nodiscard]] Index position() const { return m_at; }

private:
    FileReader& m_file;
    std::FILE* m_stream;
    Index m_at = 0;
};

bool holdsBytes(std::uint64_t field) {
    return field == kRawData || field == kFloats || field == kDoubles;
}

/// Narrow types, and the bits of 16-bit floats, are widened to these.
bool holdsVarints(std::uint64_t field) {
    return field == kInt32s || field == kInt64s || field == kUint64s;
}

void readProtoValues(FileReader& file, const StoredArray& values) {
    std::span<std::byte> rest = values.bytes();
    const auto take = [&](std::size_t bytes) {
        if (bytes > rest.size())
            refuse(file.name(), "the file is damaged: it holds more values than its shape");
        return std::exchange(rest, rest.subspan(bytes)).first(bytes);
    };
    ProtoReader reader(file);
    reader.forEachField([&](std::uint64_t field, int wire, Index end) {
        if (holdsBytes(field) && wire != kVarint)
            reader.read(take(end - reader.position()));
        while (holdsVarints(field) && reader.position() < end) {
            const std::uint64_t value = reader.varint();
            std::memcpy(take(values.type().bytes).data(), &value, values.type().bytes);
        }
    });
    if (!rest.empty())
        refuse(file.name(), "the file is cut short: it holds fewer values than its shape");
}

} // namespace

bool looksLikeOnnxTensor(std::string_view start) {
    // Writers put the fields in order: the lengths, one by one or packed, and then the type.
    std::size_t at = 0;
    while (at + 1 < start.size() && start[at] == (kDims << 3 | kVarint)) {
        for (++at; at < start.size() && static_cast<std::uint8_t>(start[at++]) >= 0x80;) {
        }
    }
    if (start.size() > 1 && start[0] == (kDims << 3 | kSized))
        at = 2 + static_cast<std::uint8_t>(start[1]);
    return at > 0 && at + 1 < start.size() && start[at] == (kDataType << 3 | kVarint) &&
           start[at + 1] >= 1 && start[at + 1] <= 31;
}

Decoded readOnnxTensor(FileReader& file, const ReadOptions& options) {
    const std::string& name = file.name();
    Dimensions dimensions;
    std::uint64_t code = 0;
    bool widened = false;
    ProtoReader reader(file);
    reader.forEachField([&](std::uint64_t field, int, Index end) {
        while (field == kDims && reader.position() < end) {
            if (dimensions.size() == 32)
                refuse(name, "the file is damaged: it has too many axes");
            dimensions.push_back(static_cast<Index>(reader.varint()));
        }
        if (field == kDataType)
            code = reader.varint();
        if (field == kExternalData)
            refuse(name, "its values are in another file; save it without external data");
        widened = widened || holdsVarints(field);
    });
    const std::optional<StoredType> type = onnxType(code);
    if (!type)
        refuse(name, "its ONNX type ", code,
               " is not bool, an integer or a real number of 16 bits or more");
    // A varint can be as short as a byte.
    requireBytes(widened ? StoredType{} : *type, dimensions, file.size(), name);
    const Layout layout = chosenLayout(dimensions, options, name);
    const StoredArray values(*type, layout, shapeOf(dimensions, layout), name);
    readProtoValues(file, values);
    return {values};
}

} // namespace warplens
