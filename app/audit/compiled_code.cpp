#include "app/audit/compiled_code.h"

#include "app/text/format.h"
#include "gpu/core/contains.h"

namespace warplens::audit {
namespace {

double valueOfGarbage(PixelType type, std::uint8_t garbage) {
    std::array<std::byte, 4> bytes{};
    bytes.fill(std::byte{garbage});
    return valueAt(TensorView::packed(bytes.data(), type, {1, 1, 1, 1}, Packing::Planar), 0, 0, 0,
                   0);
}

/// A plain number may be a count as well as a status, so only a negative one is a failure.
std::optional<Finding> refusalIn(const code::Type& result, std::int64_t returned) {
    using Kind = code::Type::Kind;
    const bool isStatus = result.kind == Kind::Enum && !result.enumerators.empty();
    if (!(result.kind == Kind::Bool ? returned == 0
          : isStatus                ? returned != 0
                                    : result.kind == Kind::Integer && returned < 0))
        return std::nullopt;
    std::string text = result.kind == Kind::Bool ? "false" : std::to_string(returned);
    for (const auto& [name, value] : result.enumerators)
        text =
            static_cast<std::int32_t>(value) == static_cast<std::int32_t>(returned) ? name : text;
    return Finding{"crash", fmt::format("The code returns {}.", text)};
}

} // namespace

CompiledCode::CompiledCode(code::Build build, const code::Limits& limits)
    : m_runner(std::move(build), limits),
      m_debugInfo(m_runner.build().library, m_runner.build().files),
      m_functions(m_debugInfo.functions()) {}

std::vector<code::Frame> CompiledCode::framesAt(runner::CodeAddress address) {
    if (!m_frames.contains(address))
        m_frames[address] = m_debugInfo.framesAt(address);
    return m_frames[address];
}

code::SourceLine CompiledCode::lineAt(runner::CodeAddress address) {
    const std::vector<code::Frame> frames = framesAt(address);
    return frames.empty() ? code::SourceLine{} : frames.front().where;
}

void CompiledCode::adopt(binding::PackedCall& packed, const CompiledCode& other) const {
    for (runner::Call& call : packed.invocation.request.calls) {
        const auto theirs =
            std::find_if(other.functions().begin(), other.functions().end(),
                         [&](const code::Function& one) { return one.address == call.function; });
        const auto own =
            std::find_if(m_functions.begin(), m_functions.end(), [&](const code::Function& one) {
                return one.name == theirs->name && one.spelling() == theirs->spelling();
            });
        if (own == m_functions.end())
            throw code::BuildError(
                fmt::format("nvcc's build has no function {}. Call it from a plain launcher.",
                            theirs->spelling()),
                {});
        call.function = own->address;
    }
}

ThreadTrace CompiledCode::traceOf(const runner::WatchedThread& thread,
                                  const binding::PackedCall& packed) {
    ThreadTrace trace{thread.isInKernel ? std::optional(thread.blockIndex) : std::nullopt,
                      thread.threadIndex, lineAt(thread.store)};
    const binding::BufferShape& source = packed.buffers.source;
    for (const runner::Read& read : thread.reads) {
        for (Index byte = 0; byte < read.bytes && read.block == packed.sourceBlock;
             byte += bytesPerValue(source.type)) {
            const Pixel pixel = source.positionAt(read.offset + byte).pixel;
            if (std::none_of(trace.taps.begin(), trace.taps.end(),
                             [&](const TakenTap& tap) { return tap.pixel == pixel; }))
                trace.taps.push_back({pixel, lineAt(read.code)});
        }
    }
    return trace;
}

Outcome CompiledCode::call(binding::PackedCall packed, const Task& task, const RunOptions& options,
                           std::vector<int>& onHost, const Progress& progress) {
    runner::Request& request = packed.invocation.request;
    const binding::BufferShape& output = packed.buffers.output;
    request.garbage = options.garbage;
    request.isTimed = options.isTimed;
    if (const std::optional<ValuePosition>& at = options.watched)
        request.watched =
            output.viewOf(nullptr).offset(at->item, at->channel, at->pixel.y, at->pixel.x) *
            bytesPerValue(output.type);
    Outcome outcome;
    for (int block = 0; block < std::ssize(request.blocks); ++block) {
        runner::Block& one = request.blocks[block];
        if (one.place == runner::Place::Device && contains(onHost, block)) {
            one.place = runner::Place::Host;
            outcome.usesHostMemory = outcome.usesHostMemory || one.isSource || one.isOutput;
        }
    }

    const code::CallResult result = m_runner.call(packed.invocation, progress);
    if (result.breakdown) {
        const std::vector<runner::CodeAddress>& callers = result.breakdown->callers;
        const auto known =
            std::find_if(callers.begin(), callers.end(),
                         [&](runner::CodeAddress one) { return lineAt(one).line > 0; });
        return outcomeOf(*result.breakdown,
                         known == callers.end() ? code::SourceLine{} : lineAt(*known));
    }
    const runner::Reply& reply = result.reply;
    if (!reply.touchedByHost.empty())
        onHost = reply.touchedByHost;
    for (const runner::Fault& fault : reply.faults) {
        outcome.faults.push_back(describeFault(fault, packed));
        outcome.faults.back().where = lineAt(fault.code);
        if (fault.kind == runner::FaultKind::Device || fault.kind == runner::FaultKind::Launch)
            return outcome;
    }
    const bool isKernel = !request.calls[request.entry].launch.empty();
    const runner::CodeAddress entry = request.calls[request.entry].function;
    const auto function =
        std::find_if(m_functions.begin(), m_functions.end(),
                     [&](const code::Function& one) { return one.address == entry; });
    outcome.output = std::make_shared<const Image>(
        binding::unpackOutput(result.output, output, task.outputShape().channels));
    outcome.unwrittenValue = valueOfGarbage(output.type, options.garbage);
    const bool isUntouched =
        outcome.faults.empty() &&
        std::all_of(result.output->begin(), result.output->end(),
                    [&](std::byte one) { return one == std::byte{options.garbage}; });
    // Some return a number that is no status, so it counts only beside an untouched output.
    if (const auto refusal = refusalIn(*function->result, reply.returned); refusal && isUntouched)
        return {.refusal = Finding{refusal->cause, refusal->text, {}, function->where}};
    if (build().target != code::Target::Gpu && reply.lastLaunch == 0 && reply.lastStore == 0 &&
        !isKernel && isUntouched)
        return {
            .refusal = Finding{
                "unwritten", "The code returns without writing anything.", {}, function->where}};
    outcome.sites = {framesAt(reply.lastLaunch), framesAt(reply.lastLoad),
                     framesAt(reply.lastStore), reply.hasIdleThreads};
    if (reply.watched.store != 0)
        outcome.watched = traceOf(reply.watched, packed);
    outcome.microseconds = reply.microseconds;
    return outcome;
}

} // namespace warplens::audit
