#include "gpu/api/staging.h"

#include <algorithm>

namespace warplens::api {
namespace {

/// The strides of the axes that have more than one value, with their lengths, smallest first.
std::vector<std::pair<Index, Index>> axesOf(const TensorView& view) {
    std::vector<std::pair<Index, Index>> axes{{view.strides.batch, view.shape.batch},
                                              {view.strides.channel, view.shape.channels},
                                              {view.strides.row, view.shape.height},
                                              {view.strides.column, view.shape.width}};
    std::erase_if(axes, [](const auto& axis) { return axis.second == 1; });
    std::sort(axes.begin(), axes.end());
    return axes;
}

} // namespace

void requireOwnMemory(const TensorView& output, std::initializer_list<TensorView> inputs) {
    Index reach = 1;
    for (const auto& [stride, length] : axesOf(output)) {
        if (stride < reach)
            refuse("output", "its strides put several values in one place");
        reach += stride * (length - 1);
    }
    const auto start = [](const TensorView& view) {
        return reinterpret_cast<std::intptr_t>(view.data);
    };
    for (const TensorView& input : inputs) {
        if (start(input) < start(output) + output.spanBytes() &&
            start(output) < start(input) + input.spanBytes())
            refuse("output",
                   "it overlaps an input or lies between its rows; give it memory of its own");
    }
}

int deviceAmong(std::initializer_list<int> devices) {
    const int found = std::max(devices);
    for (const int device : devices) {
        if (device != kHost && device != found)
            refuse("device", "the tensors are on GPUs ", device, " and ", found,
                   "; move them to one");
    }
    return found;
}

} // namespace warplens::api
