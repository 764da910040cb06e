#pragma once

#include "gpu/pipeline/setting.h"

namespace warplens {

/// Red and blue change places; a fourth channel is alpha and stays last.
constexpr Index reversedChannel(Index channel, Index channels) {
    const Index colours = channels == 4 ? 3 : channels;
    return channel < colours ? colours - 1 - channel : channel;
}

} // namespace warplens

namespace warplens::stage {

struct Channels {
    static constexpr std::string_view kName = "channels";
    static constexpr std::string_view kSummary = "Swap red and blue, make grey, or pick channels";

    enum class Action { Reverse, Grey, Rgb, Pick };

    Action action = Action::Reverse;
    std::vector<Index> picked{};
    /// For grey, in place of OpenCV's.
    std::optional<std::vector<double>> weights{};
    bool operator==(const Channels&) const = default;

    Settings settings() {
        return {Setting{"channels",
                        "reverse, grey, rgb, or the input's channels by number, such as 2,1,0",
                        [this] { return actionText(); },
                        [this](std::string_view text) { readAction(text); }}
                    .bare(),
                setting("weights", weights,
                        "Of red, green and blue, in place of OpenCV's 0.299, 0.587 and 0.114")
                    .onlyIf(action == Action::Grey, "grey")};
    }

    void lower(Lowering& lowering) const {
        if (action == Action::Grey)
            return lowerGrey(lowering);
        if (action == Action::Rgb)
            return lowerRgb(lowering);
        const Index channels = lowering.channels();
        ValueChange change =
            ValueChange::copying(action == Action::Pick ? std::ssize(picked) : channels);
        for (ChannelRule& rule : change.channels) {
            const Index from =
                action == Action::Pick ? picked[rule.from] : reversedChannel(rule.from, channels);
            if (from < 0 || from >= channels)
                refuse("channels", "there is no channel ", from, ", as the input has ", channels,
                       " and they count from 0");
            rule.from = static_cast<int>(from);
        }
        lowering.changeValues(change, lowering.input().type);
    }

private:
    /// Alpha is refused, as libraries differ on whether to drop it or to blend it in.
    static void lowerRgb(Lowering& lowering) {
        const Index channels = lowering.channels();
        if (channels == 1)
            lowering.changeValues({std::vector<ChannelRule>(3)}, lowering.input().type);
        else if (channels == 2 || channels == 4)
            refuse("channels", "rgb takes grey or RGB, and the input has alpha. To drop it, put ",
                   channels == 2 ? "\"channels 0\"" : "\"channels 0,1,2\"",
                   " first; transformers instead lays what is transparent on white");
        else if (channels != 3)
            refuse("channels", "rgb takes grey or RGB, and the input has ", channels, " channels");
    }

    void lowerGrey(Lowering& lowering) const {
        const Index channels = lowering.channels();
        if (channels == 1)
            return;
        if (channels != 3 && channels != 4)
            refuse("channels", "grey is made from RGB or RGBA, and the input has ", channels,
                   " channels");
        const NumberType type = lowering.input().type;
        ValueChange change{{ChannelRule{}}, ChannelMix::Grey, Finish::to(type)};
        if (weights) {
            const auto isShare = [](double weight) { return weight >= 0 && weight <= 1; };
            if (weights->size() != 3 || !std::all_of(weights->begin(), weights->end(), isShare))
                refuse("weights", "it takes three numbers from 0 to 1, for red, green and blue");
            const auto share = [&](int colour) { return static_cast<float>(weights->at(colour)); };
            change.mix = ChannelMix::Weighted;
            change.grey = {share(0), share(1), share(2)};
        }
        lowering.changeValues(change, type);
        if (lowering.input().layout == Layout::HWC)
            lowering.setLayout(Layout::HW);
    }

    [[nodiscard]] std::string actionText() const {
        if (action != Action::Pick)
            return action == Action::Reverse ? "reverse" : action == Action::Rgb ? "rgb" : "grey";
        return textOf(std::vector<double>(picked.begin(), picked.end()));
    }

    void readAction(std::string_view text) {
        const std::string word = plainWord(text);
        if (word == "reverse")
            *this = {Action::Reverse};
        else if (word == "rgb")
            *this = {Action::Rgb};
        else if (word == "grey" || word == "gray")
            *this = {Action::Grey, {}, weights};
        else if (word.find_first_of("0123456789") == std::string::npos)
            refuseChoice(text, {"reverse", "grey", "rgb", "I,J,K"}, "channels");
        else
            *this = {Action::Pick, parseWholeList(text, "channels")};
    }
};

} // namespace warplens::stage
