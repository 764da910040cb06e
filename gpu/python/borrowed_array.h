#pragma once

#include "gpu/api/dispatch.h"

#include <pybind11/pybind11.h>

namespace warplens::python {

/// A view of a Python object's values, through the buffer protocol or a DLPack capsule. The caller
/// keeps the object alive, and holds the GIL when this is made and destroyed.
class BorrowedArray {
public:
    enum class Access { Read, Write };

    /// `axes` has a letter of "nchw" for each axis. A leading "t" is an axis of tiles, which is
    /// joined with the batch.
    BorrowedArray(const pybind11::handle& object, std::string_view axes, const char* field,
                  Access access = Access::Read);

    [[nodiscard]] const api::Array& array() const { return m_array; }

private:
    pybind11::buffer_info m_buffer;
    api::Array m_array;
};

/// `backend` is any object, so that one which is no name is refused like an unknown name.
inline api::Target targetOf(const pybind11::handle& backend, std::uintptr_t stream) {
    return {parseBackendChoice(std::string(pybind11::str(backend))),
            reinterpret_cast<api::Stream>(stream)}; // NOLINT(performance-no-int-to-ptr)
}

} // namespace warplens::python
