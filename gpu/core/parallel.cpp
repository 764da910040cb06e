// A pool of our own because the kernel library must build on a bare CUDA host, which has no oneTBB,
// and because ThreadSanitizer cannot see through OpenMP's runtime.

#include "gpu/core/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <pthread.h>
#include <sched.h>
#include <thread>
#include <vector>

namespace warplens {
namespace {

thread_local int coresLeftFree = 0;

struct Loop {
    Index count;
    Index grain;
    const std::function<void(Index, Index)>& work;
    int maxHelpers;
    std::atomic<Index> next{0};
    int helpers = 0;
    std::exception_ptr failure{};
};

class Pool {
public:
    Pool() {
        for (int i = 1; i < cpuThreadCount(); ++i)
            m_threads.emplace_back([this](const std::stop_token& stop) { help(stop); });
    }

    [[nodiscard]] int helperCount() const { return static_cast<int>(m_threads.size()); }

    void run(Loop& loop) {
        std::unique_lock lock(m_mutex);
        m_loops.push_back(&loop);
        m_loopsOffered += loop.maxHelpers > 0 ? 1 : 0;
        m_loopAdded.notify_all();
        drain(loop, lock, [] { return false; });
        m_helperLeft.wait(lock, [&] { return loop.helpers == 0; });
        if (loop.failure)
            std::rethrow_exception(loop.failure);
    }

private:
    void help(const std::stop_token& stop) {
        std::unique_lock lock(m_mutex);
        // The newest loop is the likeliest to have a person waiting for it.
        const auto newestWithRoom = [&] {
            return std::find_if(m_loops.rbegin(), m_loops.rend(),
                                [](const Loop* loop) { return loop->helpers < loop->maxHelpers; });
        };
        while (m_loopAdded.wait(lock, stop, [&] { return newestWithRoom() != m_loops.rend(); })) {
            Loop& loop = **newestWithRoom();
            ++loop.helpers;
            // Else a long loop in the background would keep its helpers from a drag to its end.
            drain(loop, lock,
                  [this, seen = m_loopsOffered.load()] { return m_loopsOffered != seen; });
            if (--loop.helpers == 0)
                m_helperLeft.notify_all();
        }
    }

    template <class Condition>
    void drain(Loop& loop, std::unique_lock<std::mutex>& lock, const Condition& leavesEarly) {
        lock.unlock();
        std::exception_ptr failure;
        try {
            for (Index begin = 0;
                 !leavesEarly() && (begin = loop.next.fetch_add(loop.grain)) < loop.count;)
                loop.work(begin, std::min(begin + loop.grain, loop.count));
        } catch (...) {
            failure = std::current_exception();
            loop.next = loop.count;
        }
        lock.lock();
        if (!loop.failure)
            loop.failure = failure;
        if (loop.next >= loop.count)
            std::erase(m_loops, &loop);
    }

    std::mutex m_mutex;
    std::condition_variable_any m_loopAdded;
    std::condition_variable m_helperLeft;
    std::vector<Loop*> m_loops;
    std::atomic<unsigned> m_loopsOffered{0};
    std::vector<std::jthread> m_threads;
};

/// A forked process, such as a data loader's worker, has none of the pool's threads and may have
/// its lock held for good. It leaves that pool alone, and starts its own. None is ever destroyed,
/// as other threads may still compute while the process exits.
Pool& sharedPool() {
    static std::atomic<Pool*> shared{nullptr};
    [[maybe_unused]] static const int kRegistered =
        pthread_atfork(nullptr, nullptr, [] { shared = nullptr; });
    Pool* pool = shared;
    if (pool)
        return *pool;
    auto fresh = std::make_unique<Pool>();
    return shared.compare_exchange_strong(pool, fresh.get()) ? *fresh.release() : *pool;
}

} // namespace

int cpuThreadCount() {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
    return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

void leaveCoresFree(int cores) {
    coresLeftFree = cores;
}

void parallelFor(Index count, Index grain, const std::function<void(Index, Index)>& work) {
    if (count <= grain) {
        work(0, count);
        return;
    }
    Pool& pool = sharedPool();
    Loop loop{count, grain, work, pool.helperCount() - coresLeftFree};
    pool.run(loop);
}

} // namespace warplens
