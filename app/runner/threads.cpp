#include "app/runner/threads.h"

#include "app/runner/cuda/warplens_emulation.h"
#include "gpu/core/contains.h"
#include "gpu/core/error.h"

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#include <deque>

warplens::runner::Triple threadIdx, blockIdx, blockDim, gridDim;

namespace warplens::runner {
namespace {

using boost::context::fiber;

constexpr unsigned kLanes = 32;
constexpr unsigned kMostThreads = 1024;

/// A stack, which runs threads one after another until one of them has to wait.
struct Worker {
    enum class State { Idle, AtBarrier, AtExchange };

    fiber own;
    fiber scheduler;
    State state = State::Idle;
    unsigned thread = 0;
    Triple index{};
    std::uint64_t given = 0;
    unsigned mask = 0;
    std::uint64_t* taken = nullptr;
    unsigned answer = 0;
};

class Scheduler {
public:
    void runBlock(void (*thread)(const void*), const void* state, ThreadObserver& observer) {
        m_thread = thread;
        m_state = state;
        m_observer = &observer;
        m_count = blockDim[0] * blockDim[1] * blockDim[2];
        m_started = 0;
        m_nextIndex = {};
        observer.blockStarts();
        for (std::size_t used = 0; m_started < m_count; ++used)
            resume(used < m_workers.size() ? m_workers[used] : addWorker());
        while (m_waitingCount > 0) {
            std::vector<Worker*> released = finishExchanges();
            for (const Worker* worker : released)
                observer.warpHasMet(worker->thread);
            if (released.empty()) {
                released = finishBarrier();
                observer.blockHasMet();
            }
            for (Worker* worker : released) {
                m_waiting[worker->thread] = nullptr;
                --m_waitingCount;
                resume(*worker);
            }
        }
    }

    unsigned wait(Worker::State state, std::uint64_t value, unsigned mask, std::uint64_t* taken) {
        if (!m_running)
            warplens_refuse("a barrier outside a kernel");
        Worker& worker = *m_running;
        worker.state = state;
        worker.index = threadIdx;
        worker.given = value;
        worker.mask = mask;
        worker.taken = taken;
        m_waiting[worker.thread] = &worker;
        ++m_waitingCount;
        worker.scheduler = std::move(worker.scheduler).resume();
        threadIdx = worker.index;
        m_observer->threadGoesOn(worker.thread);
        return worker.answer;
    }

    [[nodiscard]] bool isRunning() const { return m_running != nullptr; }

private:
    Worker& addWorker() {
        constexpr std::size_t kStackBytes = 256 * 1024;
        Worker& worker = m_workers.emplace_back();
        worker.own =
            fiber(std::allocator_arg, boost::context::protected_fixedsize_stack(kStackBytes),
                  [this, &worker](fiber&& scheduler) -> fiber {
                      worker.scheduler = std::move(scheduler);
                      for (;;) {
                          startThreads(worker);
                          worker.scheduler = std::move(worker.scheduler).resume();
                      }
                  });
        return worker;
    }

    void startThreads(Worker& worker) {
        while (m_started < m_count) {
            worker.thread = m_started++;
            threadIdx = m_nextIndex;
            for (int axis = 0; axis < 3 && ++m_nextIndex[axis] == blockDim[axis]; ++axis)
                m_nextIndex[axis] = 0;
            m_observer->threadStarts(worker.thread);
            m_thread(m_state);
            m_observer->threadEnds();
        }
    }

    void resume(Worker& worker) {
        m_running = &worker;
        worker.own = std::move(worker.own).resume();
        m_running = nullptr;
    }

    std::vector<Worker*> finishBarrier() {
        std::vector<Worker*> all;
        std::copy_if(m_waiting.begin(), m_waiting.begin() + m_count, std::back_inserter(all),
                     [](const Worker* worker) { return worker != nullptr; });
        const auto votes = std::count_if(all.begin(), all.end(),
                                         [](const Worker* worker) { return worker->given != 0; });
        for (Worker* worker : all)
            worker->answer = static_cast<unsigned>(votes);
        return all;
    }

    /// The lanes that wait with the same mask, and whether another of the mask is still to come.
    [[nodiscard]] std::pair<unsigned, bool> partnersOf(const Worker& worker) const {
        unsigned present = 0;
        bool isIncomplete = false;
        for (unsigned lane = 0; lane < kLanes; ++lane) {
            const Worker* other = m_waiting[worker.thread / kLanes * kLanes + lane];
            if (!other || other->state != Worker::State::AtExchange)
                continue;
            if (other->mask == worker.mask)
                present |= 1U << lane;
            else
                isIncomplete = isIncomplete || (worker.mask >> lane & 1);
        }
        return {present, isIncomplete};
    }

    std::vector<Worker*> finishExchanges() {
        std::vector<Worker*> released;
        for (const bool takesIncomplete : {false, true}) {
            for (Worker* worker : std::span(m_waiting).first(m_count)) {
                if (!worker || worker->state != Worker::State::AtExchange)
                    continue;
                const auto [present, isIncomplete] = partnersOf(*worker);
                if (isIncomplete && !takesIncomplete)
                    continue;
                for (unsigned lane = 0; lane < kLanes; ++lane) {
                    if (present >> lane & 1)
                        worker->taken[lane] =
                            m_waiting[worker->thread / kLanes * kLanes + lane]->given;
                }
                worker->answer = present;
                released.push_back(worker);
            }
            if (!released.empty())
                break;
        }
        return released;
    }

    void (*m_thread)(const void*) = nullptr;
    const void* m_state = nullptr;
    ThreadObserver* m_observer = nullptr;
    unsigned m_count = 0;
    unsigned m_started = 0;
    Triple m_nextIndex{};
    std::deque<Worker> m_workers;
    Worker* m_running = nullptr;
    std::array<Worker*, kMostThreads> m_waiting{};
    unsigned m_waitingCount = 0;
};

/// Never destroyed, as the user's code may call exit from one of its stacks.
Scheduler& scheduler = *new Scheduler;

} // namespace

std::string whyNoLaunch(std::span<const unsigned, 6> shape, std::size_t sharedBytes) {
    constexpr std::size_t kMostSharedBytes = 227 * 1024;
    const std::string asked =
        concat("a grid of (", shape[0], ", ", shape[1], ", ", shape[2], ") and blocks of (",
               shape[3], ", ", shape[4], ", ", shape[5], ")");
    if (contains(shape, 0U))
        return asked + " hold no thread";
    if (static_cast<double>(shape[3]) * shape[4] * shape[5] > kMostThreads || shape[5] > 64)
        return asked + " are too large, as a block has at most 1024 threads";
    if (shape[0] > INT32_MAX || shape[1] > UINT16_MAX || shape[2] > UINT16_MAX)
        return asked + " are too large for any device";
    return sharedBytes > kMostSharedBytes ? concat("no device has ", sharedBytes, " shared bytes")
                                          : "";
}

void runThreads(std::span<const unsigned, 6> shape, void (*thread)(const void*), const void* state,
                ThreadObserver& observer) {
    if (scheduler.isRunning())
        warplens_refuse("a launch from within a kernel");
    gridDim = {shape[0], shape[1], shape[2]};
    blockDim = {shape[3], shape[4], shape[5]};
    for (unsigned z = 0; z < gridDim[2]; ++z) {
        for (unsigned y = 0; y < gridDim[1]; ++y) {
            for (unsigned x = 0; x < gridDim[0]; ++x) {
                blockIdx = {x, y, z};
                scheduler.runBlock(thread, state, observer);
            }
        }
    }
}

} // namespace warplens::runner

using warplens::runner::scheduler;
using warplens::runner::Worker;

int warplens_barrier(int predicate) {
    return static_cast<int>(scheduler.wait(Worker::State::AtBarrier, predicate != 0, 0, nullptr));
}

unsigned warplens_exchange(unsigned mask, std::uint64_t value, std::uint64_t* values) {
    return scheduler.wait(Worker::State::AtExchange, value, mask, values);
}
