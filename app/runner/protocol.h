// What Warplens and warplens-runner say to each other over a socket. A request is a line of JSON
// and then the bytes of each block that has contents. A reply is a line, and then those of the
// output.
#pragma once

#include <nlohmann/json.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace warplens::runner {

constexpr int kChannel = 3;
/// The runner's first line, once the library is loaded and the GPU has started.
constexpr std::string_view kReady = "ready";

/// From the start of the user's library; 0 if it is not known.
using CodeAddress = std::uint64_t;
using Triple = std::array<unsigned, 3>;

enum class Place {
    Argument, ///< the bytes of a parameter, or of a structure that one refers to
    Device,
    Host ///< a buffer that the launcher itself reads or writes
};

struct Block {
    Place place = Place::Argument;
    std::int64_t bytes = 0;
    /// Without contents, it holds the garbage.
    bool hasContents = true;
    bool isSource = false;
    bool isOutput = false;
};

/// A pointer, to be written into a block once all have their addresses.
struct Link {
    int block = 0;
    std::int64_t offset = 0;
    int target = 0;
    std::int64_t targetOffset = 0;
};

/// As much of a parameter's type as decides how it is passed.
struct PassedType {
    std::int64_t bytes = 0;
    std::int64_t alignment = 1;
    /// Of each number in it, in order: negative for a float, and otherwise its bytes.
    std::vector<int> numbers{};
    bool isStructure = false;
    bool isSigned = false;
};

struct Call {
    CodeAddress function = 0;
    std::vector<PassedType> types{};
    /// The block that holds each argument.
    std::vector<int> arguments{};
    PassedType result{};
    /// For a kernel, the grid and then the block. Empty for a host function.
    std::vector<unsigned> launch{};
};

struct Request {
    std::vector<Block> blocks{};
    std::vector<Link> links{};
    std::vector<Call> calls{};
    /// Which of them is the entry. The others set it up and clean up after it.
    std::size_t entry = 0;
    /// The byte that lies around each buffer, and in one that has no contents.
    std::uint8_t garbage = 0;
    /// An offset in the output, whose thread is to be followed; or −1.
    std::int64_t watched = -1;
    bool isTimed = false;
    /// The runner ends itself after this long, in case Warplens is no longer there to end it.
    unsigned mostSeconds = 0;
};

enum class FaultKind { Read, Write, Misaligned, Race, Launch, Device };

/// The first of its kind at its place in the code.
struct Fault {
    FaultKind kind = FaultKind::Read;
    CodeAddress code = 0;
    /// Of the request; or one of these.
    int block = 0;
    static constexpr int kOwnAllocation = -1;
    static constexpr int kSharedMemory = -2;
    std::int64_t offset = 0;
    std::int64_t blockBytes = 0;
    bool isInKernel = false;
    Triple blockIndex{};
    Triple threadIndex{};
    std::string text{};
};

struct Read {
    int block = 0;
    std::int64_t offset = 0;
    std::int64_t bytes = 0;
    CodeAddress code = 0;
};

/// The thread that wrote the watched value last, and what it had read of the source for it.
struct WatchedThread {
    CodeAddress store = 0;
    bool isInKernel = false;
    Triple blockIndex{};
    Triple threadIndex{};
    std::vector<Read> reads{};
};

struct Reply {
    std::vector<Fault> faults{};
    std::int64_t returned = 0;
    std::vector<int> touchedByHost{};
    CodeAddress lastLaunch = 0;
    CodeAddress lastLoad = 0;
    CodeAddress lastStore = 0;
    /// Whether some thread ended without a store, as those beyond the edge do.
    bool hasIdleThreads = false;
    WatchedThread watched{};
    double microseconds = 0;
};

// The runner's last line may instead be one of these, after which it ends:
//   {"signal": N, "code": [CodeAddress, …]}   {"refused": "feature", "code": […]}   {"failed":
//   "why"}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Block, place, bytes, hasContents, isSource, isOutput)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Link, block, offset, target, targetOffset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PassedType, bytes, alignment, numbers, isStructure, isSigned)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Call, function, types, arguments, result, launch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, blocks, links, calls, entry, garbage, watched, isTimed,
                                   mostSeconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fault, kind, code, block, offset, blockBytes, isInKernel,
                                   blockIndex, threadIndex, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Read, block, offset, bytes, code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WatchedThread, store, isInKernel, blockIndex, threadIndex, reads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, faults, returned, touchedByHost, lastLaunch, lastLoad,
                                   lastStore, hasIdleThreads, watched, microseconds)

} // namespace warplens::runner
