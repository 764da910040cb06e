#include "app/explain/moved_sources.h"

#include "app/explain/evidence.h"

namespace warplens::explain {

Tensor MovedSources::after(Backend& cpu, const Tensor& source, const Pipeline& moves) {
    constexpr std::size_t kMostKept = 4;
    if (moves.empty())
        return source;
    const std::lock_guard lock(m_mutex);
    for (const Entry& entry : m_entries) {
        if (entry.moves == moves && entry.pixels.type() == source.type())
            return entry.pixels;
    }
    if (m_entries.size() == kMostKept)
        m_entries.pop_front();
    return m_entries.emplace_back(Entry{moves, runStages(cpu, source, moves)}).pixels;
}

} // namespace warplens::explain
