// A stage lists its settings once. Reading its text, printing it and its editor all go by that
// list.
#pragma once

#include "gpu/core/names.h"
#include "gpu/pipeline/lowering.h"

#include <functional>

namespace warplens {

/// One setting of one stage, which must outlive it.
struct Setting {
    enum class Form {
        Named,       ///< written as name=value
        Bare,        ///< written as its value alone
        OptionalBare ///< the same, and it may be left out
    };

    std::string_view name;
    std::string_view help;
    /// Empty while the setting is not set.
    std::function<std::string()> text;
    /// Refuses text that is no such value. Empty text unsets what may be unset.
    std::function<void(std::string_view)> set;
    /// Empty for free text.
    std::vector<std::string> choices{};
    Form form = Form::Named;
    /// Empty if it applies. Otherwise it ends the sentence "It is only for".
    std::string_view onlyFor{};
    /// What holds while it is not set, for an empty field to show.
    std::string_view placeholder{};

    [[nodiscard]] Setting whenUnset(std::string_view what) && {
        placeholder = what;
        return std::move(*this);
    }
    [[nodiscard]] Setting bare(Form how = Form::Bare) && {
        form = how;
        return std::move(*this);
    }
    [[nodiscard]] Setting onlyIf(bool applies, std::string_view what) && {
        onlyFor = applies ? "" : what;
        return std::move(*this);
    }
    /// `follow` runs after each `set`, to keep other settings in step.
    [[nodiscard]] Setting then(std::function<void()> follow) && {
        set = [first = std::move(set), follow = std::move(follow)](std::string_view typed) {
            first(typed);
            follow();
        };
        return std::move(*this);
    }
};

using Settings = std::vector<Setting>;

/// Parted by commas or spaces, within any brackets.
std::vector<double> parseNumberList(std::string_view text, const std::string& field);
std::vector<Index> parseWholeList(std::string_view text, const std::string& field);
/// In lower case, with dashes for underscores.
std::string plainWord(std::string_view text);

std::string textOf(bool value);
std::string textOf(double value);
std::string textOf(Index value);
std::string textOf(Size value);
std::string textOf(Pixel value);
std::string textOf(const Box& value);
std::string textOf(const TargetSize& value);
std::string textOf(const std::vector<double>& values);

void readInto(bool& value, std::string_view text, const std::string& field);
void readInto(double& value, std::string_view text, const std::string& field);
/// A length, from 1 up.
void readInto(Index& value, std::string_view text, const std::string& field);
void readInto(Size& value, std::string_view text, const std::string& field);
void readInto(Pixel& value, std::string_view text, const std::string& field);
void readInto(Box& value, std::string_view text, const std::string& field);
void readInto(TargetSize& value, std::string_view text, const std::string& field);
void readInto(std::vector<double>& values, std::string_view text, const std::string& field);

template <class Enum>
requires std::is_enum_v<Enum> std::string textOf(Enum value) {
    return nameOf<Enum>(value);
}

template <class Enum>
requires std::is_enum_v<Enum>
void readInto(Enum& value, std::string_view text, const std::string& field) {
    value = parseName<Enum>(plainWord(text), field);
}

template <class T>
std::string textOf(const std::optional<T>& value) {
    return value ? textOf(*value) : "";
}

template <class T>
void readInto(std::optional<T>& value, std::string_view text, const std::string& field) {
    T read{};
    if (!text.empty())
        readInto(read, text, field);
    value = text.empty() ? std::nullopt : std::optional(read);
}

template <class T>
std::vector<std::string> choicesFor(const T&) {
    if constexpr (std::is_enum_v<T>)
        return namesOf<T>();
    else if constexpr (std::is_same_v<T, bool>)
        return {"false", "true"};
    else
        return {};
}

/// The empty choice unsets it.
template <class T>
std::vector<std::string> choicesFor(const std::optional<T>&) {
    std::vector<std::string> choices = choicesFor(T{});
    if (!choices.empty())
        choices.insert(choices.begin(), "");
    return choices;
}

template <class T>
Setting setting(std::string_view name, T& value, std::string_view help) {
    return {name, help, [&value] { return textOf(value); },
            [&value, name](std::string_view text) { readInto(value, text, std::string(name)); },
            choicesFor(value)};
}

Setting fillSetting(Fill& fill);
Setting roundingSetting(Rounding& rounding);

} // namespace warplens
