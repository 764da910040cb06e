// The words that a binding's values are written in, and what they come to for one task.
#pragma once

#include "app/binding/buffers.h"

#include <functional>

namespace warplens::binding {

/// The task asks for a mode or a padding that the binding has no value for.
struct OptionNotTaken {
    std::string option;
};

class Vocabulary {
public:
    using Values = std::vector<double>;

    Vocabulary(const Task& task, const Buffers& buffers);

    /// A value's numbers. It may name an enumerator of `type`. `item` is the entry of a table that
    /// it is for. Refuses text that means nothing here, under the name `field`.
    [[nodiscard]] Values valuesOf(std::string_view text, const code::Type& type, Index item,
                                  const std::string& field) const;

private:
    using Meaning = std::function<Values(Index item)>;

    void define(const std::string& word, Values values);
    void define(const std::string& word, Index value);
    void defineBuffer(const std::string& side, const BufferShape& buffer, Size size);
    void defineGeometry(const Task& task);
    void defineValues(const Task& task);
    void defineTiles(const Task& task);
    void defineGrid(const Task& task);

    [[nodiscard]] std::string chosenIn(std::string_view table) const;
    [[nodiscard]] Values valuesOfTerm(std::string term, Index item, const std::string& field) const;

    std::map<std::string, Meaning, std::less<>> m_words;
    /// The mode and the padding, under each of their names.
    std::vector<std::string> m_options;
};

} // namespace warplens::binding
