// What each parameter might be, by its type, its name and its neighbours.
#pragma once

#include "app/binding/arguments.h"
#include "app/binding/choice.h"
#include "app/binding/name.h"

namespace warplens::binding {

/// Nothing unless two of its parameters can be the source and the output. `own` has the user's
/// values.
std::optional<Choices> proposeChoices(const Entry& entry, const Task& task, const Binding& own);

/// The slots that are still to be bound, and the choices so far. The files that propose share it.
class Proposal {
public:
    using Options = std::vector<std::string>;

    Proposal(const Slots& slots, const Task& task);

    struct Open {
        const Slot* slot;
        Name name;

        [[nodiscard]] bool isWhole() const {
            return slot->number->kind == code::Type::Kind::Integer;
        }
        [[nodiscard]] bool isScalar() const { return !slot->isBuffer() && slot->count == 1; }
    };

    [[nodiscard]] const Task& task() const { return m_task; }
    [[nodiscard]] const std::vector<Open>& open() const { return m_open; }
    [[nodiscard]] Choices& choices() { return m_choices; }
    /// Whether the first option of some choice has that word in it.
    [[nodiscard]] bool hasBound(std::string_view word) const;

    /// The slots that are bound to the source and the output, in the parameters' order.
    [[nodiscard]] std::vector<const Slot*> pictures() const;

    void add(Choice choice);
    void add(const Open& one, const Options& options, Doubt doubt);
    /// One choice for all that are open and have the stem of `one`. In an option, # stands for x or
    /// y, % for width or height, and $ for the index of the name's channel.
    void addWithSameStem(const Open& one, const Options& options, Doubt doubt);

    /// Offers each open slot to `rule`, which may bind it and others.
    void forEachOpen(const std::function<void(const Open&)>& rule);

private:
    const Slots& m_slots;
    const Task& m_task;
    std::vector<Open> m_open;
    Choices m_choices;
};

/// False unless there is a source and an output.
bool proposePictures(Proposal& proposal, const Binding& own);
void proposeGeometry(Proposal& proposal);
void proposeSizes(Proposal& proposal);
void proposeOptions(Proposal& proposal);
void proposeValues(Proposal& proposal);

} // namespace warplens::binding
