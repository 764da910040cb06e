// Emulated device memory. Each allocation lies alone in a vast slot, so an index that goes wrong
// still lands beside its own buffer, harms nothing, and says which buffer was meant.
#pragma once

#include "app/runner/protocol.h"

namespace warplens::runner {

struct Allocation {
    std::byte* data = nullptr;
    std::uint64_t bytes = 0;
    bool isInUse = false;
    /// The request's block; or Fault::kOwnAllocation or kSharedMemory.
    int block = Fault::kOwnAllocation;
    bool isOutput = false;
    bool isTouchedByHost = false;
    /// The block of the source that it is or holds a copy of, or −1; and where its start lies
    /// there.
    int sourceBlock = -1;
    std::int64_t sourceShift = 0;
};

class Arena {
public:
    Arena();

    /// Null if there is no room. It and what lies around it hold `garbage`.
    Allocation* allocate(std::uint64_t bytes, std::uint8_t garbage);
    static void release(Allocation& allocation);
    [[nodiscard]] std::ptrdiff_t countInUse() const;

    /// Null for an address in other memory.
    Allocation* near(const void* address) {
        const std::uintptr_t slot =
            (reinterpret_cast<std::uintptr_t>(address) - m_base) >> kSlotBits;
        return slot < kSlots ? &m_slots[slot] : nullptr;
    }

private:
    static constexpr int kSlotBits = 32;
    static constexpr std::uintptr_t kSlots = 64;
    static constexpr std::uint64_t kHalfSlot = std::uint64_t{1} << (kSlotBits - 1);

    std::uintptr_t m_base;
    std::array<Allocation, kSlots> m_slots;
};

} // namespace warplens::runner
