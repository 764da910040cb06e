// Hears of every load and store of the emulated code, and keeps what the reply says of them.
#pragma once

#include "app/runner/arena.h"
#include "app/runner/threads.h"

namespace warplens::runner {

class Tracer final : public ThreadObserver {
public:
    enum class Access { Load, Store, Atomic };

    void begin(const Request& request);
    Reply end();

    Arena& arena() { return m_arena; }
    Allocation* allocate(std::uint64_t bytes) { return m_arena.allocate(bytes, m_garbage); }

    /// `alignment` is what the device needs for it. `code` is the return address of the hook.
    void access(const void* address, std::uint64_t bytes, std::uint64_t alignment, Access kind,
                const void* code) {
        Allocation* allocation = m_arena.near(address);
        const auto* at = static_cast<const std::byte*>(address);
        if (!allocation) {
            const auto offset = reinterpret_cast<std::uintptr_t>(at) -
                                reinterpret_cast<std::uintptr_t>(m_staticShared.data());
            if (offset < m_staticShared.size() && m_isInKernel)
                accessShared(offset, bytes, kind, code);
            return;
        }
        const auto offset = static_cast<std::uint64_t>(at - allocation->data);
        const bool isPlain = offset < allocation->bytes && bytes <= allocation->bytes - offset &&
                             (offset & (alignment - 1)) == 0 && m_isPlainKernel &&
                             allocation != m_dynamicShared;
        if (isPlain)
            note(*allocation, kind, code);
        else
            accessWithCare(*allocation, at - allocation->data, bytes, alignment, kind, code);
    }

    /// For the runtime's own copies. It reports a range that leaves its allocation.
    bool fits(const void* address, std::uint64_t bytes, Access kind, const void* code);
    /// Remembers that `to` now holds a part of the source, if `from` does.
    void noteCopy(const void* to, const void* from);

    void launch(std::span<const unsigned, 6> shape, std::size_t sharedBytes,
                void (*thread)(const void*), const void* state, const void* code);
    bool launchFailed(bool forgets) {
        return std::exchange(m_launchFailed, m_launchFailed && !forgets);
    }
    [[nodiscard]] void* dynamicShared() const { return m_dynamicShared->data; }

private:
    /// Who touched a byte, and when.
    struct Use {
        std::uint64_t period = 0;
        unsigned thread = 0;
        unsigned warpMeetings = 0;
    };
    /// What was last done to one byte of shared memory.
    struct SharedByte {
        Use store;
        Use load;
        /// What the storing thread had last read of the source.
        Read origin{};
    };
    struct ThreadTrace {
        bool hasStored = false;
        unsigned warpMeetings = 0;
        /// A load after a store begins the reads for another value.
        bool storedLast = false;
        std::vector<Read> reads;
    };

    void threadStarts(unsigned thread) override;
    void threadGoesOn(unsigned thread) override { m_thread = thread; }
    void threadEnds() override { m_hasIdleThreads |= !m_threads[m_thread].hasStored; }
    void blockStarts() override;
    void blockHasMet() override { ++m_period; }
    void warpHasMet(unsigned thread) override { ++m_threads[thread].warpMeetings; }

    void note(const Allocation& allocation, Access kind, const void* code) {
        if (kind != Access::Load) {
            m_lastStore = code;
            m_threads[m_thread].hasStored = true;
        } else if (allocation.sourceBlock >= 0) {
            m_lastLoad = code;
        }
    }
    void accessWithCare(Allocation& allocation, std::int64_t offset, std::uint64_t bytes,
                        std::uint64_t alignment, Access kind, const void* code);
    void accessShared(std::uint64_t offset, std::uint64_t bytes, Access kind, const void* code);
    void noteRead(const Read& read);
    void noteStore(const Allocation& allocation, std::int64_t offset, std::uint64_t bytes,
                   const void* code);
    void report(FaultKind kind, const void* code, int block, std::int64_t offset,
                std::uint64_t blockBytes, const std::string& text = {});

    Arena m_arena;
    Allocation* m_dynamicShared = m_arena.allocate(0, 0);
    std::span<std::byte> m_staticShared;
    /// The static bytes, and then the dynamic ones.
    std::vector<SharedByte> m_sharedBytes;
    /// Counts the stretches between barriers.
    std::uint64_t m_period = 0;

    std::uint8_t m_garbage = 0;
    std::int64_t m_watched = -1;
    bool m_watchedIsInOutput = false;
    bool m_isInKernel = false;
    /// In a kernel, with no thread to follow.
    bool m_isPlainKernel = false;
    bool m_launchFailed = false;
    bool m_hasIdleThreads = false;
    unsigned m_thread = 0;
    std::vector<ThreadTrace> m_threads = std::vector<ThreadTrace>(1024);
    const void* m_lastLoad = nullptr;
    const void* m_lastStore = nullptr;
    Reply m_reply;
};

/// Made before the user's library is loaded, whose constructors are traced too.
extern Tracer* tracer;

} // namespace warplens::runner
