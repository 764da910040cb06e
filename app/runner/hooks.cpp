// The user's code is compiled with -fsanitize=thread, and so calls one of these before each access.
// They stand in for ThreadSanitizer's library. The stand-in CUDA headers call the rest.

#include "app/runner/cuda/warplens_emulation.h"
#include "app/runner/tracer.h"
#include "gpu/core/narrow_types.h"

#include <bit>
#include <cstring>

using warplens::runner::Allocation;
using warplens::runner::tracer;
using Access = warplens::runner::Tracer::Access;

#define CALLER __builtin_return_address(0)

// The compiler uses the hook for 16 bytes for types that are aligned to 8 too.
#define ACCESS_HOOKS(bytes)                                                                        \
    void __tsan_read##bytes(const void* at) {                                                      \
        tracer->access(at, bytes, std::min(bytes, 8), Access::Load, CALLER);                       \
    }                                                                                              \
    void __tsan_write##bytes(const void* at) {                                                     \
        tracer->access(at, bytes, std::min(bytes, 8), Access::Store, CALLER);                      \
    }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ATOMIC_HOOK(bits, name, builtin)                                                           \
    std::uint##bits##_t __tsan_atomic##bits##_##name(std::uint##bits##_t* at,                      \
                                                     std::uint##bits##_t value, int) {             \
        return builtin(at, value, __ATOMIC_SEQ_CST);                                               \
    }
#define COMPARING_HOOK(bits, strength)                                                             \
    int __tsan_atomic##bits##_compare_exchange_##strength(std::uint##bits##_t* at,                 \
                                                          std::uint##bits##_t* expected,           \
                                                          std::uint##bits##_t value, int, int) {   \
        return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST,           \
                                           __ATOMIC_SEQ_CST);                                      \
    }
#define ATOMIC_HOOKS(bits)                                                                         \
    std::uint##bits##_t __tsan_atomic##bits##_load(const std::uint##bits##_t* at, int) {           \
        return __atomic_load_n(at, __ATOMIC_SEQ_CST);                                              \
    }                                                                                              \
    ATOMIC_HOOK(bits, store, __atomic_exchange_n)                                                  \
    ATOMIC_HOOK(bits, exchange, __atomic_exchange_n)                                               \
    ATOMIC_HOOK(bits, fetch_add, __atomic_fetch_add)                                               \
    ATOMIC_HOOK(bits, fetch_sub, __atomic_fetch_sub)                                               \
    ATOMIC_HOOK(bits, fetch_and, __atomic_fetch_and)                                               \
    ATOMIC_HOOK(bits, fetch_or, __atomic_fetch_or)                                                 \
    COMPARING_HOOK(bits, strong)                                                                   \
    COMPARING_HOOK(bits, weak)
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)
ATOMIC_HOOKS(8)
ATOMIC_HOOKS(16)
ATOMIC_HOOKS(32)
ATOMIC_HOOKS(64)

void __tsan_init() {}
void __tsan_vptr_update(void*, void*) {}
void __tsan_atomic_thread_fence(int) {}
void __tsan_read_range(const void* at, std::size_t bytes) {
    tracer->access(at, bytes, 1, Access::Load, CALLER);
}
void __tsan_write_range(const void* at, std::size_t bytes) {
    tracer->access(at, bytes, 1, Access::Store, CALLER);
}

// The linker sends the user's memcpy and memset here.
void* __wrap_memcpy(void* to, const void* from, std::size_t bytes) {
    if (bytes == 0)
        return to;
    tracer->access(from, bytes, 1, Access::Load, CALLER);
    tracer->access(to, bytes, 1, Access::Store, CALLER);
    tracer->noteCopy(to, from);
    return std::memmove(to, from, bytes);
}
void* __wrap_memset(void* to, int value, std::size_t bytes) {
    if (bytes > 0)
        tracer->access(to, bytes, 1, Access::Store, CALLER);
    return std::memset(to, value, bytes);
}

void warplens_launch(const unsigned* shape, std::size_t sharedBytes, void (*thread)(const void*),
                     const void* state) {
    tracer->launch(std::span<const unsigned, 6>(shape, 6), sharedBytes, thread, state, CALLER);
}
bool warplens_launch_failed(bool forgets) {
    return tracer->launchFailed(forgets);
}
void* warplens_dynamic_shared() {
    return tracer->dynamicShared();
}
void warplens_touch(const void* memory, std::size_t bytes) {
    tracer->access(memory, bytes, bytes, Access::Atomic, CALLER);
}

void* warplens_allocate(std::size_t bytes) {
    // A launcher that never frees would use up the slots, which the next request needs too.
    constexpr int kMostTraced = 40;
    constexpr std::size_t kAlignment = 256;
    if (tracer->arena().countInUse() >= kMostTraced)
        return std::aligned_alloc(kAlignment, (bytes / kAlignment + 1) * kAlignment);
    const Allocation* made = tracer->allocate(bytes);
    return made ? made->data : nullptr;
}
void warplens_release(void* memory) {
    Allocation* allocation = tracer->arena().near(memory);
    if (!allocation)
        std::free(memory);
    else if (allocation->block == warplens::runner::Fault::kOwnAllocation)
        warplens::runner::Arena::release(*allocation);
}
bool warplens_copy(void* to, const void* from, std::size_t bytes, bool toHost, bool fromHost) {
    for (const void* onHost :
         {toHost ? static_cast<const void*>(to) : nullptr, fromHost ? from : nullptr}) {
        if (Allocation* allocation = tracer->arena().near(onHost))
            allocation->isTouchedByHost = true;
    }
    if (!tracer->fits(from, bytes, Access::Load, CALLER) ||
        !tracer->fits(to, bytes, Access::Store, CALLER))
        return false;
    tracer->noteCopy(to, from);
    std::memmove(to, from, bytes);
    return true;
}
bool warplens_set(void* memory, int value, std::size_t bytes) {
    return tracer->fits(memory, bytes, Access::Store, CALLER) && std::memset(memory, value, bytes);
}

std::uint16_t warplens_narrow(float value, bool isBfloat) {
    return isBfloat ? std::bit_cast<std::uint16_t>(warplens::Bfloat16(value))
                    : std::bit_cast<std::uint16_t>(warplens::Float16(value));
}
float warplens_widen(std::uint16_t bits, bool isBfloat) {
    return isBfloat ? static_cast<float>(std::bit_cast<warplens::Bfloat16>(bits))
                    : static_cast<float>(std::bit_cast<warplens::Float16>(bits));
}
}
