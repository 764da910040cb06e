#include "gpu/python/borrowed_array.h"

#include <algorithm>
#include <span>

namespace warplens::python {
namespace {

namespace py = pybind11;

/// DLPack's DLTensor, with which a "dltensor" capsule begins. Its layout is frozen, and declaring
/// it here spares every build a download.
struct DlTensor {
    void* data;
    std::int32_t deviceType;
    std::int32_t deviceNumber;
    std::int32_t rank;
    std::uint8_t typeCode;
    std::uint8_t bits;
    std::uint16_t lanes;
    const std::int64_t* shape;
    const std::int64_t* strides; ///< in values; null if it is packed
    std::uint64_t byteOffset;
};

enum DlDevice { kDlCpu = 1, kDlCuda = 2, kDlPinned = 3, kDlManaged = 13 };
enum DlTypeCode { kDlSigned = 0, kDlUnsigned = 1, kDlFloat = 2, kDlBrainFloat = 4 };

struct ForeignType {
    PixelType type;
    DlTypeCode code;
    /// In the buffer protocol, which has no bfloat16.
    std::string_view format;
};

constexpr ForeignType kForeignTypes[] = {
    {PixelType::U8, kDlUnsigned, "B"}, {PixelType::U16, kDlUnsigned, "H"},
    {PixelType::F32, kDlFloat, "f"},   {PixelType::I8, kDlSigned, "b"},
    {PixelType::F16, kDlFloat, "e"},   {PixelType::BF16, kDlBrainFloat, ""}};

template <class Matches>
PixelType pixelTypeThat(const Matches& matches, const char* field) {
    const auto* found = std::find_if(std::begin(kForeignTypes), std::end(kForeignTypes), matches);
    if (found == std::end(kForeignTypes))
        refuse(field, "it must be uint8, int8, uint16, float16, bfloat16 or float32");
    return found->type;
}

/// `strideOf(axis)` is in values.
template <class StrideOf>
void placeAxes(std::span<const Index> lengths, const StrideOf& strideOf, std::string_view axes,
               const char* field, MutableTensorView& view) {
    if (lengths.size() != axes.size())
        refuse(field, "it has ", lengths.size(), " axes, and must have ", axes.size(), " (", axes,
               ')');
    view.shape = {1, 1, 1, 1};
    for (std::size_t axis = lengths.size(); axis-- > 0;) {
        const Index length = lengths[axis];
        // That of a single value means nothing, and libraries give it any number.
        const Index stride = length == 1 ? 0 : strideOf(axis);
        if (axes[axis] == 'w') {
            std::tie(view.shape.width, view.strides.column) = std::pair(length, stride);
        } else if (axes[axis] == 'h') {
            std::tie(view.shape.height, view.strides.row) = std::pair(length, stride);
        } else if (axes[axis] == 'c') {
            std::tie(view.shape.channels, view.strides.channel) = std::pair(length, stride);
        } else if (view.shape.batch == 1) {
            std::tie(view.shape.batch, view.strides.batch) = std::pair(length, stride);
        } else if (length == 1 || stride == view.shape.batch * view.strides.batch) {
            view.shape.batch *= length;
        } else {
            refuse(field, "its first two axes must follow each other in memory");
        }
    }
    // The kernels are chosen by the strides, so those become what a packed tensor has.
    Strides& strides = view.strides;
    const Shape& shape = view.shape;
    if (shape.width == 1)
        strides.column = strides.channel == 1 ? shape.channels : 1;
    if (shape.height == 1)
        strides.row = shape.width * strides.column;
    if (shape.channels == 1)
        strides.channel = shape.height * strides.row;
    if (shape.batch == 1)
        strides.batch = std::max(shape.channels * strides.channel, shape.height * strides.row);
}

api::Array arrayIn(const DlTensor& tensor, std::string_view axes, const char* field) {
    const bool onGpu = tensor.deviceType == kDlCuda || tensor.deviceType == kDlManaged;
    if (!onGpu && tensor.deviceType != kDlCpu && tensor.deviceType != kDlPinned)
        refuse(field, "it is neither in host nor in CUDA memory");
    const auto isIts = [&](const ForeignType& one) {
        return one.code == tensor.typeCode &&
               bytesPerValue(one.type) * 8 == Index{tensor.bits} * tensor.lanes;
    };
    api::Array array{{static_cast<std::byte*>(tensor.data) + tensor.byteOffset,
                      pixelTypeThat(isIts, field),
                      {},
                      {}},
                     onGpu ? tensor.deviceNumber : api::kHost};
    const auto strideOf = [&](std::size_t axis) {
        Index packed = 1;
        for (auto later = static_cast<std::int32_t>(axis) + 1; later < tensor.rank; ++later)
            packed *= tensor.shape[later];
        return tensor.strides ? tensor.strides[axis] : packed;
    };
    placeAxes({tensor.shape, static_cast<std::size_t>(tensor.rank)}, strideOf, axes, field,
              array.view);
    return array;
}

} // namespace

BorrowedArray::BorrowedArray(const py::handle& object, std::string_view axes, const char* field,
                             Access access) {
    // The capsule is not consumed, so it frees what it holds when the caller drops it.
    if (PyCapsule_IsValid(object.ptr(), "dltensor") != 0) {
        m_array = arrayIn(*static_cast<DlTensor*>(PyCapsule_GetPointer(object.ptr(), "dltensor")),
                          axes, field);
        return;
    }
    m_buffer = py::reinterpret_borrow<py::buffer>(object).request();
    if (access == Access::Write && m_buffer.readonly)
        refuse(field, "it is read-only");
    std::string_view format = m_buffer.format;
    if (format.starts_with('=') || format.starts_with('<'))
        format.remove_prefix(1);
    m_array.view.data = static_cast<std::byte*>(m_buffer.ptr);
    m_array.view.type =
        pixelTypeThat([&](const ForeignType& one) { return one.format == format; }, field);
    const auto strideOf = [&](std::size_t axis) {
        if (m_buffer.strides[axis] % m_buffer.itemsize != 0)
            refuse(field, "its strides are not multiples of the size of a value");
        return m_buffer.strides[axis] / m_buffer.itemsize;
    };
    placeAxes(m_buffer.shape, strideOf, axes, field, m_array.view);
}

} // namespace warplens::python
