// One ONNX TensorProto, as in the .pb files of ONNX's test data.
#include "app/io/formats/formats.h"
#include "gpu/core/memory_budget.h"

#include <protozero/pbf_reader.hpp>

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
enum WireType { kVarint = 0, kSized = 2 };

/// Protobuf's own limit.
constexpr Index kMostProtoBytes = INT32_MAX;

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

/// Calls `take` with each number of a repeated field, whether those are packed or not.
template <class Take>
void forEachVarint(protozero::pbf_reader& message, const Take& take) {
    if (message.wire_type() == protozero::pbf_wire_type::varint)
        return take(message.get_uint64());
    if (message.wire_type() != protozero::pbf_wire_type::length_delimited)
        return message.skip();
    for (const std::uint64_t value : message.get_packed_uint64())
        take(value);
}

bool holdsBytes(std::uint64_t field) {
    return field == kRawData || field == kFloats || field == kDoubles;
}

/// Narrow types, and the bits of 16-bit floats, are widened to these.
bool holdsVarints(std::uint64_t field) {
    return field == kInt32s || field == kInt64s || field == kUint64s;
}

void readProtoValues(protozero::pbf_reader message, const StoredArray& values,
                     const std::string& name) {
    std::span<std::byte> rest = values.bytes();
    const auto append = [&](const void* bytes, std::size_t count) {
        if (count > rest.size())
            refuse(name, "the file is damaged: it holds more values than its shape");
        std::copy_n(static_cast<const std::byte*>(bytes), count,
                    std::exchange(rest, rest.subspan(count)).begin());
    };
    const auto appendNumber = [&](auto number) { append(&number, sizeof number); };
    while (message.next()) {
        using enum protozero::pbf_wire_type;
        if (holdsVarints(message.tag())) {
            forEachVarint(message,
                          [&](std::uint64_t value) { append(&value, values.type().bytes); });
        } else if (!holdsBytes(message.tag()) || message.wire_type() == varint) {
            message.skip();
        } else if (message.wire_type() == length_delimited) {
            const protozero::data_view bytes = message.get_view();
            append(bytes.data(), bytes.size());
        } else if (message.wire_type() == fixed32) {
            appendNumber(message.get_fixed32());
        } else {
            appendNumber(message.get_fixed64());
        }
    }
    if (!rest.empty())
        refuse(name, "the file is cut short: it holds fewer values than its shape");
}

Decoded readTensorProto(const std::string& bytes, const ReadOptions& options,
                        const std::string& name) {
    Dimensions dimensions;
    std::uint64_t code = 0;
    bool widened = false;
    for (protozero::pbf_reader message(bytes); message.next();) {
        widened = widened || holdsVarints(message.tag());
        if (message.tag() == kExternalData)
            refuse(name, "its values are in another file; save it without external data");
        if (message.tag() == kDataType)
            forEachVarint(message, [&](std::uint64_t value) { code = value; });
        else if (message.tag() != kDims)
            message.skip();
        else
            forEachVarint(message, [&](std::uint64_t length) {
                if (dimensions.size() == 32)
                    refuse(name, "the file is damaged: it has too many axes");
                dimensions.push_back(static_cast<Index>(length));
            });
    }
    const std::optional<StoredType> type = onnxType(code);
    if (!type)
        refuse(name, "its ONNX type ", code,
               " is not bool, an integer or a real number of 16 bits or more");
    // A varint can be as short as a byte.
    requireBytes(widened ? StoredType{} : *type, dimensions, std::ssize(bytes), name);
    const Layout layout = chosenLayout(dimensions, options, name);
    const StoredArray values(*type, layout, shapeOf(dimensions, layout), name);
    readProtoValues(protozero::pbf_reader(bytes), values, name);
    return {values};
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
    if (file.size() > kMostProtoBytes)
        refuse(name, "a protobuf message holds 2 GB at most, and this file has ",
               describeBytes(static_cast<double>(file.size())));
    requireMemory(2 * static_cast<double>(file.size()), name, "its values");
    try {
        return readTensorProto(file.readText(0, file.size()), options, name);
    } catch (const protozero::end_of_buffer_exception&) {
        refuse(name, "the file is cut short");
    } catch (const protozero::exception&) {
        refuse(name, "the file is damaged: it is not a protobuf message");
    }
}

} // namespace warplens
