// Turns a binding into the bytes of one call.
#pragma once

#include "app/binding/buffers.h"
#include "app/code/runner_client.h"

namespace warplens::binding {

/// A function that may be the one to audit, and the others that it may need.
struct Entry {
    code::Function function;
    bool isKernel = false;
    Slots slots = slotsOf(function);
    /// Host functions that take only numbers, such as one that allocates the launcher's buffers.
    std::vector<code::Function> helpers{};

    /// Null if there is none of that name.
    [[nodiscard]] const code::Function* helperNamed(std::string_view name) const;
};

struct PackedCall {
    code::Invocation invocation;
    Buffers buffers;
    /// For each block, the parameter that points to it.
    std::vector<std::string> blockNames{};
    /// The block that the source's first plane is in.
    int sourceBlock = -1;
};

/// Keeps the last source's bytes, which a drag asks for again and again.
class Packer {
public:
    explicit Packer(bool feedsBgr) : m_feedsBgr(feedsBgr) {}

    /// Refuses a value that means nothing, and throws OptionNotTaken.
    PackedCall pack(const Entry& entry, const Binding& binding, const Task& task);

private:
    class Call;

    std::shared_ptr<const code::Bytes> bytesOf(const SharedImage& source, const BufferShape& shape);

    bool m_feedsBgr;
    SharedImage m_source;
    BufferShape m_shape;
    std::shared_ptr<const code::Bytes> m_bytes;
};

} // namespace warplens::binding
