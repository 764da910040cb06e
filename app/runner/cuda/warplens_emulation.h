// What code that is built against the stand-in CUDA headers asks of warplens-runner.
#pragma once

#include <cstddef>
#include <cstdint>

extern "C" {

/// `shape` is the grid and then the block. `thread(state)` is called once for each thread.
void warplens_launch(const unsigned* shape, std::size_t sharedBytes, void (*thread)(const void*),
                     const void* state);
/// Waits for the block, and counts its threads whose predicate holds.
int warplens_barrier(int predicate);
/// Waits for the lanes of `mask`, and gets each one's value. Returns the lanes that took part.
unsigned warplens_exchange(unsigned mask, std::uint64_t value, std::uint64_t* values);
void* warplens_dynamic_shared();

/// Null if there is no room.
void* warplens_allocate(std::size_t bytes);
void warplens_release(void* memory);
/// These return false, and do nothing, if a range leaves its allocation.
bool warplens_copy(void* to, const void* from, std::size_t bytes, bool toHost, bool fromHost);
bool warplens_set(void* memory, int value, std::size_t bytes);
/// An atomic access, whose bounds are checked but which is no race.
void warplens_touch(const void* memory, std::size_t bytes);
bool warplens_launch_failed(bool forgets);

std::uint16_t warplens_narrow(float value, bool isBfloat);
float warplens_widen(std::uint16_t bits, bool isBfloat);

[[noreturn]] void warplens_refuse(const char* feature);
}

/// Inlined, so that a finding gets the line of the user's call.
#define WARPLENS_INLINE inline __attribute__((always_inline))
