// The inputs that an audit tries, chosen to expose mistakes.
#pragma once

#include "app/audit/subject.h"

namespace warplens::audit {

struct Case {
    enum class Purpose {
        Plain,
        /// Its samples lie exactly between pixels, and the rule for that counts.
        Ties,
        /// It is held against the same task with no gap after its rows.
        Pitch,
        /// Each item is held against the same item alone.
        Batch
    };

    Task task;
    Purpose purpose = Purpose::Plain;
};

/// What a binding's values tell the code.
Freedom freedomOf(const binding::Binding& binding);

/// A small task like `own`, in which no two sizes are the same, so that mixing them up shows.
Task trialFor(const Task& own, const Freedom& freedom);

/// From the smallest source on. `own` is among them if `includesOwn`.
std::vector<Case> casesFor(const Task& own, const Freedom& freedom, bool includesOwn);

/// Whether the code is told the source's size. Otherwise it has one built in.
bool variesSource(const Task& own, const Freedom& freedom);

/// The same with its samples moved by a hair, in source pixels; nothing if it has no matrix or
/// grid.
std::optional<Task> nudged(const Task& task, Point by);
/// One item of a batch by itself.
Task itemOf(const Task& task, Index item);

} // namespace warplens::audit
