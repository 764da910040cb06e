// The instructions that work on the bytes of a word, and their equals for the host.
#pragma once

#include "gpu/cuda/runtime/portable.h"

#include <cstring>

namespace warplens::cuda {

using Word = std::uint32_t;

/// Values that move in one access.
template <class T, int Count>
struct alignas(Count * sizeof(T)) Vector {
    T of[Count];
};

/// Of memory that no kernel writes meanwhile.
template <class T>
WARPLENS_PORTABLE T loadFrom(const void* address) {
    T value;
#ifdef __CUDA_ARCH__
    using Unit = std::conditional_t<
        sizeof(T) == 16, uint4,
        std::conditional_t<sizeof(T) == 8, uint2, std::conditional_t<sizeof(T) == 4, Word, T>>>;
    const Unit unit = __ldg(static_cast<const Unit*>(address));
    std::memcpy(&value, &unit, sizeof value);
#else
    std::memcpy(&value, address, sizeof value);
#endif
    return value;
}

WARPLENS_PORTABLE Word loadWordIf(bool reads, const Word* address, Word otherwise) {
#ifdef __CUDA_ARCH__
    asm("{.reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.nc.u32 %0, [%1];}"
        : "+r"(otherwise)
        : "l"(address), "r"(int{reads}));
    return otherwise;
#else
    return reads ? loadFrom<Word>(address) : otherwise;
#endif
}

/// `first + index` in one instruction. Left to itself, the compiler takes the sum apart and spends
/// up to five.
template <class T>
WARPLENS_PORTABLE const T* elementAt(const T* first, Word index) {
#ifdef __CUDA_ARCH__
    asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(first) : "r"(index), "n"(sizeof(T)));
    return first;
#else
    return first + index;
#endif
}

/// The same for rows that lie any number of bytes apart.
WARPLENS_PORTABLE std::byte* rowAt(std::byte* first, int row, int pitch) {
#ifdef __CUDA_ARCH__
    asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(first) : "r"(row), "r"(pitch));
    return first;
#else
    return first + Index{row} * pitch;
#endif
}

/// Keeps the compiler from working an address out again from its parts for every access.
WARPLENS_PORTABLE std::byte* keptAddress(std::byte* address) {
#ifdef __CUDA_ARCH__
    asm volatile("" : "+l"(address));
#endif
    return address;
}

/// To global memory, which the compiler cannot always tell by itself.
template <class T>
WARPLENS_PORTABLE void storeTo(void* address, T value) {
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(address));
#endif
    *static_cast<T*>(address) = value;
}

WARPLENS_PORTABLE float floatOfBits(Word bits) {
    float value;
    std::memcpy(&value, &bits, sizeof value);
    return value;
}

WARPLENS_PORTABLE Word bitsOfFloat(float value) {
    Word bits;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
}

/// Each hex digit of `selector` picks one of the eight bytes of `low` and `high`.
WARPLENS_PORTABLE Word pickBytes(Word low, Word high, Word selector) {
#ifdef __CUDA_ARCH__
    Word picked;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(low), "r"(high), "r"(selector));
    return picked;
#else
    const std::uint64_t both = std::uint64_t{high} << 32 | low;
    Word picked = 0;
    for (int i = 0; i < 4; ++i)
        picked |= static_cast<Word>(both >> 8 * (selector >> 4 * i & 7) & 0xFF) << 8 * i;
    return picked;
#endif
}

WARPLENS_PORTABLE Word byteOf(Word word, Word index) {
    return pickBytes(word, 0, 0x4440 | index);
}

/// 2²³ plus that byte. It takes a quarter of a conversion's time.
constexpr float kRaised = 0x1p23F;
WARPLENS_PORTABLE float raisedByteOf(Word word, Word index) {
    return floatOfBits(pickBytes(word, 0x4B000000, 0x7440 | index));
}

/// The word that starts `bits` % 32 into `low`.
WARPLENS_PORTABLE Word wordAcross(Word low, Word high, Word bits) {
#ifdef __CUDA_ARCH__
    return __funnelshift_r(low, high, bits);
#else
    return static_cast<Word>((std::uint64_t{high} << 32 | low) >> bits % 32);
#endif
}

/// `sum` plus the two 16-bit `weights` times the lower or the upper two `bytes`.
template <bool Upper>
WARPLENS_PORTABLE Word weighPair(Word weights, Word bytes, Word sum) {
#ifdef __CUDA_ARCH__
    return Upper ? __dp2a_hi(weights, bytes, sum) : __dp2a_lo(weights, bytes, sum);
#else
    return sum + (weights & 0xFFFF) * byteOf(bytes, Upper ? 2 : 0) +
           (weights >> 16) * byteOf(bytes, Upper ? 3 : 1);
#endif
}

/// `sum` plus four signed 8-bit `weights` times four unsigned `bytes`.
WARPLENS_PORTABLE int weighFour(Word weights, Word bytes, int sum) {
#ifdef __CUDA_ARCH__
    asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(bytes), "r"(weights));
#else
    for (Word i = 0; i < 4; ++i)
        sum += static_cast<std::int8_t>(byteOf(weights, i)) * static_cast<int>(byteOf(bytes, i));
#endif
    return sum;
}

WARPLENS_PORTABLE Word upperProduct(Word a, Word b) {
#ifdef __CUDA_ARCH__
    return __umulhi(a, b);
#else
    return static_cast<Word>(std::uint64_t{a} * b >> 32);
#endif
}

/// The nearest from 0 to `last`, in one instruction on newer cards.
WARPLENS_PORTABLE int within(int value, int last) {
#ifdef __CUDA_ARCH__
    return __vimin_s32_relu(value, last);
#else
    return clampTo(value, 0, last);
#endif
}

/// Divides numbers below 2³¹ by one that the host knows, in three instructions.
struct Divider {
    Word divisor = 1;
    Word multiplier = 1;
    Word shift = 0;

    static Divider by(Index divisor) {
        Word shift = 0;
        while (Index{1} << shift < divisor)
            ++shift;
        return {static_cast<Word>(divisor),
                static_cast<Word>((((Index{1} << shift) - divisor) << 32) / divisor + 1), shift};
    }

    [[nodiscard]] WARPLENS_PORTABLE Word quotient(Word number) const {
        return (upperProduct(number, multiplier) + number) >> shift;
    }
    [[nodiscard]] WARPLENS_PORTABLE Word remainder(Word number) const {
        return number - quotient(number) * divisor;
    }
};

} // namespace warplens::cuda
