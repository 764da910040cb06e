#include "app/audit/compiled_code.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

namespace warplens::audit {
namespace {

using runner::Fault;
using runner::FaultKind;

std::string actorOf(const Fault& fault) {
    if (!fault.isInKernel)
        return "The code";
    const auto text = [](const runner::Triple& index) {
        return fmt::format("({})", fmt::join(std::span(index).first(index[2] > 0 ? 3 : 2), ", "));
    };
    return fmt::format("Thread {} of block {}", text(fault.threadIndex), text(fault.blockIndex));
}

std::string targetOf(const Fault& fault, const binding::PackedCall& packed) {
    if (fault.block == Fault::kSharedMemory)
        return fmt::format("byte {} of shared memory, of which the launch asked for {}",
                           fault.offset, fault.blockBytes);
    if (fault.block == Fault::kOwnAllocation)
        return fault.blockBytes == 0 ? "memory that was freed"
                                     : fmt::format("byte {} of a buffer of its own, which has {}",
                                                   fault.offset, fault.blockBytes);
    const std::string& name = packed.blockNames.at(fault.block);
    const bool isOutput = packed.invocation.request.blocks.at(fault.block).isOutput;
    const binding::BufferShape& shape = isOutput ? packed.buffers.output : packed.buffers.source;
    std::string bytes =
        fmt::format("byte {} of {}, which has {}", fault.offset, name, fault.blockBytes);
    if ((!isOutput && fault.block != packed.sourceBlock) || fault.blockBytes != shape.bytes())
        return bytes;
    const Pixel at = shape.positionAt(fault.offset).pixel;
    return fmt::format("{}; that is column {} of row {}, in a picture of {}", bytes, at.x, at.y,
                       shape.shape.size());
}

} // namespace

Finding describeFault(const Fault& fault, const binding::PackedCall& packed) {
    switch (fault.kind) {
    case FaultKind::Read:
        return {"out-of-bounds-read",
                fmt::format("{} reads {}.", actorOf(fault), targetOf(fault, packed))};
    case FaultKind::Write:
        return {"out-of-bounds-write",
                fmt::format("{} writes {}.", actorOf(fault), targetOf(fault, packed))};
    case FaultKind::Misaligned:
        return {
            "misaligned",
            fmt::format(
                "{} takes {} bytes at once at {}. A GPU faults unless such an access is aligned.",
                actorOf(fault), fault.text, targetOf(fault, packed))};
    case FaultKind::Race:
        return {"race", fmt::format("{} uses shared memory that another thread uses too, with no "
                                    "barrier between the store and the load.",
                                    actorOf(fault))};
    case FaultKind::Launch:
        return {"unwritten",
                fmt::format("Nothing is written, because the launch fails: {}.", fault.text)};
    case FaultKind::Device: break;
    }
    return {"device-fault", fmt::format("The GPU stops the kernel: {}.", fault.text)};
}

} // namespace warplens::audit
