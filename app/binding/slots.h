// Takes a function's parameters apart into the places that need a value.
#pragma once

#include "app/code/signature.h"
#include "gpu/core/tensor_view.h"

#include <optional>

namespace warplens::binding {

/// A number, an array or a vector of them, a pointer to such, a std::vector of such, or one of
/// OpenCV's matrices.
struct Slot {
    enum class Form { Numbers, Pointer, PointerToPointers, StdVector, OpenCvMat };

    std::string path;
    Form form = Form::Numbers;
    /// As it is declared.
    code::SharedType type{};
    /// What it holds or points to, in the end. For a matrix or a void pointer, its kind is Void.
    code::SharedType number{};
    /// How many of them it holds. For a pointer, how many are in what it points to: 3 for uchar3*.
    Index count = 1;
    bool isConstant = false;
    std::size_t holder = 0;
    Index offset = 0;

    [[nodiscard]] bool isBuffer() const { return form != Form::Numbers; }
    [[nodiscard]] bool holdsFloats() const;
    /// Nothing if the type does not say, as with void*, or is none that pictures have.
    [[nodiscard]] std::optional<PixelType> pixelType() const;
};

/// Memory that slots lie in: an argument, or a structure that another holder points to.
struct Holder {
    Index bytes = 0;
    std::optional<std::size_t> parent{};
    Index offsetInParent = 0;
    /// Behind a pointer, which a kernel may follow and may index by the item.
    bool isTable = false;
};

struct Slots {
    std::vector<Holder> holders;
    /// The holder of each parameter.
    std::vector<std::size_t> arguments;
    std::vector<Slot> all;
    /// Parameters and fields that cannot be given a value, such as a std::map. They hold zeros.
    std::vector<std::string> opaque;
};

/// `prefix` goes before each path.
Slots slotsOf(const code::Function& function, const std::string& prefix = {});

bool isNarrowFloat(const code::Type& type);

} // namespace warplens::binding
