#include "app/runner/arena.h"

#include <sys/mman.h>

#include <cstring>
#include <system_error>

namespace warplens::runner {

Arena::Arena() {
    void* all = mmap(nullptr, kSlots << kSlotBits, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (all == MAP_FAILED)
        throw std::system_error(errno, std::generic_category(),
                                "no address space for the emulation");
    m_base = reinterpret_cast<std::uintptr_t>(all);
    for (std::uintptr_t slot = 0; slot < kSlots; ++slot)
        m_slots[slot].data = static_cast<std::byte*>(all) + (slot << kSlotBits) + kHalfSlot;
}

Allocation* Arena::allocate(std::uint64_t bytes, std::uint8_t garbage) {
    constexpr std::uint64_t kSurround = 64 * 1024;
    // Launchers reserve room for the largest frame that they might meet, and never touch most of
    // it.
    constexpr std::uint64_t kMostFilled = 64 * 1024 * 1024;
    const auto free = std::find_if(m_slots.begin(), m_slots.end(),
                                   [](const Allocation& slot) { return !slot.isInUse; });
    if (free == m_slots.end() || bytes > kHalfSlot - kSurround)
        return nullptr;
    *free = {free->data, bytes, true};
    std::memset(free->data - kSurround, garbage, kSurround + std::min(bytes, kMostFilled));
    std::memset(free->data + bytes, garbage, kSurround);
    return &*free;
}

std::ptrdiff_t Arena::countInUse() const {
    return std::count_if(m_slots.begin(), m_slots.end(),
                         [](const Allocation& slot) { return slot.isInUse; });
}

void Arena::release(Allocation& allocation) {
    allocation = {allocation.data};
}

} // namespace warplens::runner
