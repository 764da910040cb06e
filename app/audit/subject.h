// The user's code, of whatever kind, as something that can be given a task.
#pragma once

#include "app/audit/finding.h"
#include "app/binding/choice.h"
#include "app/binding/task.h"
#include "app/code/child.h"
#include "app/code/debug_info.h"

namespace warplens::audit {

using binding::Task;

enum class RanOn { Cuda, Emulated, Host };

struct RunOptions {
    /// The byte that the output holds beforehand, and that lies around every buffer.
    std::uint8_t garbage = 0x5A;
    /// Whether stray accesses must be found, with their lines. A GPU's run is then also emulated.
    bool tracesMemory = true;
    /// The value whose thread is to be followed.
    std::optional<ValuePosition> watched{};
    bool isTimed = false;
};

/// A pixel of the source that a thread read.
struct TakenTap {
    Pixel pixel;
    code::SourceLine where{};
};

struct ThreadTrace {
    /// Nothing for code that is no kernel.
    std::optional<std::array<unsigned, 3>> block;
    std::array<unsigned, 3> thread{};
    code::SourceLine store{};
    std::vector<TakenTap> taps{};
};

/// The places in the code that a run passed through, each from the innermost function.
struct Sites {
    std::vector<code::Frame> launch{};
    std::vector<code::Frame> load{};
    std::vector<code::Frame> store{};
    bool hasIdleThreads = false;
};

struct Outcome {
    /// Null if there is none; `faults` or `refusal` then says why.
    SharedImage output{};
    /// Stray accesses, a crash or a hang. They have no sizes yet.
    std::vector<Finding> faults{};
    /// The code turned the input down, and this is how: "returns 1".
    std::optional<Finding> refusal{};
    /// What a value of the output is if it was never written; nothing if the code makes its own.
    std::optional<double> unwrittenValue{};
    Sites sites{};
    std::optional<ThreadTrace> watched{};
    double microseconds = 0;
    /// The time includes a copy to or from the host.
    bool usesHostMemory = false;

    /// After one of these, another run would only cost as much again.
    [[nodiscard]] bool hitLimit() const;
};

/// Which parts of a task the code is told of, so that an audit may vary them.
struct Freedom {
    bool sourceSize = true;
    bool outputSize = false;
    bool isSquareOnly = false;
    bool matrix = false;
    bool grid = false;
    bool pitch = false;
    bool batch = false;
    bool channels = false;
    bool mode = false;
    bool padding = false;
    bool alignCorners = false;
};

struct BoundParameter {
    std::string name;
    std::string type;
    std::string value;
    binding::Doubt doubt = binding::Doubt::None;
    bool isUsersOwn = false;
};

struct Description {
    RanOn ranOn = RanOn::Host;
    std::string entry{};
    code::SourceLine where{};
    std::vector<BoundParameter> parameters{};
    /// The functions that could be the entry, this one among them.
    std::vector<std::string> entries{};
    /// Whatever was built or read, so that a window can watch it.
    std::vector<Path> files{};
    std::vector<std::string> notes{};
    /// Whether the trial run gave something like the picture.
    bool isRecognised = true;
    /// Whether a run can say what one thread read.
    bool followsThreads = false;
};

/// It belongs to one thread at a time.
class Subject {
public:
    Subject() = default;
    Subject(const Subject&) = delete;
    Subject& operator=(const Subject&) = delete;
    virtual ~Subject() = default;

    /// Builds or loads the code as it now is on the disk. Throws a BuildError.
    virtual void load(const Progress& progress) = 0;
    /// Chooses the entry and works out its binding, by trial runs of tasks like this one. Gives how
    /// unlike the meant output the best of them is.
    virtual double bindTo(const Task& task, const Progress& progress) = 0;
    /// Throws binding::OptionNotTaken.
    virtual Outcome run(const Task& task, const RunOptions& options, const Progress& progress) = 0;

    /// Does what makes later runs quicker, where they trace nothing.
    virtual void speedUp(const Progress&) {}

    [[nodiscard]] virtual Freedom freedom() const = 0;
    [[nodiscard]] virtual Description description() const = 0;
};

/// `usesGpu` is for CUDA code, and needs a GPU and nvcc. Making one runs nothing.
std::unique_ptr<Subject> makeSubject(const CodeSettings& settings, const code::Limits& limits,
                                     bool usesGpu);

} // namespace warplens::audit

template <>
struct warplens::Names<warplens::audit::RanOn> {
    using enum audit::RanOn;
    static constexpr auto all = std::to_array<Named<audit::RanOn>>(
        {{Cuda, "cuda"}, {Emulated, "emulated"}, {Host, "host"}});
};
