#include "app/runner/tracer.h"

#include "app/runner/library.h"

namespace warplens::runner {
namespace {

constexpr std::size_t kMostFaults = 32;
constexpr std::size_t kMostReads = 4096;

/// A return address lies just past the call, and may be on the next line.
CodeAddress callBefore(const void* returnAddress) {
    const CodeAddress address = codeAddressOf(returnAddress);
    return address > 0 ? address - 1 : 0;
}

} // namespace

Tracer* tracer = nullptr;

void Tracer::begin(const Request& request) {
    m_staticShared = staticSharedMemory();
    m_dynamicShared->block = Fault::kSharedMemory;
    m_garbage = request.garbage;
    m_watched = request.watched;
    m_watchedIsInOutput = m_launchFailed = m_hasIdleThreads = false;
    m_lastLoad = m_lastStore = nullptr;
    m_reply = {};
    threadStarts(0);
}

Reply Tracer::end() {
    m_reply.lastLoad = callBefore(m_lastLoad);
    m_reply.lastStore = callBefore(m_lastStore);
    m_reply.hasIdleThreads = m_hasIdleThreads;
    return m_reply;
}

void Tracer::launch(std::span<const unsigned, 6> shape, std::size_t sharedBytes,
                    void (*thread)(const void*), const void* state, const void* code) {
    m_reply.lastLaunch = callBefore(code);
    if (const std::string why = whyNoLaunch(shape, sharedBytes); !why.empty()) {
        m_launchFailed = true;
        return report(FaultKind::Launch, code, 0, 0, 0, why);
    }
    m_dynamicShared->bytes = sharedBytes;

    m_sharedBytes.assign(m_staticShared.size() + sharedBytes, {});
    m_hasIdleThreads = false;
    m_isInKernel = true;
    m_isPlainKernel = m_watched < 0;
    runThreads(shape, thread, state, *this);
    m_isInKernel = m_isPlainKernel = false;
    threadStarts(0);
}

void Tracer::blockStarts() {
    ++m_period;
    // What the last block left there would hide a load of something that this one never stored.
    std::fill(m_staticShared.begin(), m_staticShared.end(), std::byte{m_garbage});
    std::fill_n(m_dynamicShared->data, m_dynamicShared->bytes, std::byte{m_garbage});
}

void Tracer::threadStarts(unsigned thread) {
    m_thread = thread;
    m_threads[thread].hasStored = false;
    m_threads[thread].warpMeetings = 0;
    m_threads[thread].reads.clear();
}

void Tracer::accessWithCare(Allocation& allocation, std::int64_t offset, std::uint64_t bytes,
                            std::uint64_t alignment, Access kind, const void* code) {
    const bool isInside = offset >= 0 && offset + bytes <= allocation.bytes;
    if (!isInside)
        report(kind == Access::Load ? FaultKind::Read : FaultKind::Write, code, allocation.block,
               offset, allocation.bytes);
    else if (m_isInKernel && offset % alignment != 0)
        report(FaultKind::Misaligned, code, allocation.block, offset, allocation.bytes,
               std::to_string(bytes));
    if (&allocation == m_dynamicShared) {
        if (isInside)
            accessShared(m_staticShared.size() + offset, bytes, kind, code);
        return;
    }
    allocation.isTouchedByHost |= !m_isInKernel;
    note(allocation, kind, code);
    if (m_watched < 0)
        return;
    if (kind != Access::Load)
        noteStore(allocation, offset, bytes, code);
    else if (allocation.sourceBlock >= 0)
        noteRead({allocation.sourceBlock, offset + allocation.sourceShift,
                  static_cast<std::int64_t>(bytes), callBefore(code)});
}

void Tracer::accessShared(std::uint64_t offset, std::uint64_t bytes, Access kind,
                          const void* code) {
    if (kind == Access::Atomic)
        return;
    const std::vector<Read>& reads = m_threads[m_thread].reads;
    const std::span touched =
        std::span(m_sharedBytes)
            .subspan(offset, std::min<std::uint64_t>(bytes, m_sharedBytes.size() - offset));
    const Use own{m_period, m_thread, m_threads[m_thread].warpMeetings};
    const auto isUnordered = [&](const Use& other) {
        constexpr unsigned kLanes = 32;
        return other.period == own.period && other.thread != own.thread &&
               (other.thread / kLanes != own.thread / kLanes ||
                other.warpMeetings >= own.warpMeetings);
    };
    bool races = false;
    for (SharedByte& byte : touched) {
        races = races || isUnordered(kind == Access::Load ? byte.store : byte.load);
        if (kind == Access::Store)
            byte = {own, byte.load, reads.empty() ? Read{} : reads.back()};
        // Another thread's load is kept, as this thread may go on to store over it.
        else if (!isUnordered(byte.load))
            byte.load = own;
    }
    if (races)
        report(FaultKind::Race, code, Fault::kSharedMemory, static_cast<std::int64_t>(offset), 0);
    if (m_watched < 0 || touched.empty())
        return;
    if (kind == Access::Store)
        m_threads[m_thread].storedLast = true;
    else if (touched.front().origin.bytes > 0)
        noteRead(touched.front().origin);
}

void Tracer::noteRead(const Read& read) {
    ThreadTrace& thread = m_threads[m_thread];
    if (std::exchange(thread.storedLast, false))
        thread.reads.clear();
    if (thread.reads.size() < kMostReads)
        thread.reads.push_back(read);
}

void Tracer::noteStore(const Allocation& allocation, std::int64_t offset, std::uint64_t bytes,
                       const void* code) {
    m_threads[m_thread].storedLast = true;
    const bool holdsWatched =
        offset <= m_watched && m_watched - offset < static_cast<std::int64_t>(bytes);
    // A launcher may have its kernel write a buffer of its own, and copy that to the output.
    const bool counts = allocation.isOutput ? m_isInKernel || !m_reply.watched.isInKernel
                                            : m_isInKernel && !m_watchedIsInOutput;
    if (!holdsWatched || !counts)
        return;
    m_watchedIsInOutput = allocation.isOutput && m_isInKernel;
    m_reply.watched = {callBefore(code), m_isInKernel, blockIdx, threadIdx,
                       m_threads[m_thread].reads};
}

bool Tracer::fits(const void* address, std::uint64_t bytes, Access kind, const void* code) {
    const Allocation* allocation = m_arena.near(address);
    if (!allocation)
        return true;
    const std::int64_t offset = static_cast<const std::byte*>(address) - allocation->data;
    const bool isInside =
        offset >= 0 && bytes <= allocation->bytes && offset + bytes <= allocation->bytes;
    if (!isInside)
        report(kind == Access::Load ? FaultKind::Read : FaultKind::Write, code, allocation->block,
               offset < 0 ? offset : offset + static_cast<std::int64_t>(bytes) - 1,
               allocation->bytes);
    return isInside;
}

void Tracer::noteCopy(const void* to, const void* from) {
    Allocation* copy = m_arena.near(to);
    const Allocation* original = m_arena.near(from);
    if (!copy || !original || original->sourceBlock < 0 || copy->block != Fault::kOwnAllocation)
        return;
    copy->sourceBlock = original->sourceBlock;
    copy->sourceShift = original->sourceShift +
                        (static_cast<const std::byte*>(from) - original->data) -
                        (static_cast<const std::byte*>(to) - copy->data);
}

void Tracer::report(FaultKind kind, const void* code, int block, std::int64_t offset,
                    std::uint64_t blockBytes, const std::string& text) {
    const CodeAddress address = callBefore(code);
    std::vector<Fault>& faults = m_reply.faults;
    const auto isSame = [&](const Fault& one) { return one.kind == kind && one.code == address; };
    if (faults.size() < kMostFaults && std::none_of(faults.begin(), faults.end(), isSame))
        faults.push_back({kind, address, block, offset, static_cast<std::int64_t>(blockBytes),
                          m_isInKernel, blockIdx, threadIdx, text});
}

} // namespace warplens::runner
