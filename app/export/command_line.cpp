#include "app/export/command_line.h"

#include "app/export/export.h"
#include "app/text/format.h"
#include "gpu/pipeline/text.h"

namespace warplens {
namespace {

std::string shellWord(const std::string& word) {
    const auto isSafe = [](unsigned char c) {
        return c < 128 &&
               (std::isalnum(c) != 0 ||
                std::string_view("_-+.,/:=").find(static_cast<char>(c)) != std::string_view::npos);
    };
    if (!word.empty() && std::all_of(word.begin(), word.end(), isSafe))
        return word;
    std::string quoted = "'";
    for (const char c : word)
        quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return quoted + '\'';
}

using Words = std::vector<std::string>;

Words readingOptions(const ReadOptions& reading) {
    Words words;
    const auto addIf = [&](bool wanted, const Words& more) {
        if (wanted)
            words.insert(words.end(), more.begin(), more.end());
    };
    const RawFormat raw = reading.raw.value_or(RawFormat{});
    addIf(reading.layout.has_value(), {"--layout", nameOf(reading.layout.value_or(Layout::HW))});
    addIf(reading.key.has_value(), {"--key=" + reading.key.value_or("")});
    addIf(
        reading.page != 1,
        {"--page", reading.page == ReadOptions::kAllPages ? "all" : fmt::to_string(reading.page)});
    addIf(reading.ignoresOrientation, {"--ignore-orientation"});
    addIf(reading.paletteIndices, {"--palette-indices"});
    addIf(reading.raw.has_value(),
          {"--raw-type", raw.type.name(), "--raw-shape", formatShape(raw.dimensions)});
    addIf(raw.rowPitch > 0, {"--raw-pitch", fmt::to_string(raw.rowPitch)});
    addIf(raw.offset > 0, {"--raw-offset", fmt::to_string(raw.offset)});
    addIf(raw.bgr, {"--bgr"});
    return words;
}

} // namespace

std::string commandLine(const Document& document) {
    Pipeline stages = document.stagesInUse(0);
    Words words{"apply", document.source.path.string(), "--pipeline", formatPipeline(stages)};
    if (stages.empty())
        words = {"convert", document.source.path.string()};
    const Words reading = readingOptions(document.source.reading);
    words.insert(words.end(), reading.begin(), reading.end());
    if (document.sides[0].backend && !stages.empty())
        words.insert(words.end(), {"--backend", nameOf(document.sides[0].backend)});
    // A name that starts with a dash would be taken for an option.
    const std::string output = suggestedOutputName(document);
    words.insert(words.end(), {"-o", output.starts_with('-') ? "./" + output : output});

    std::string command = "warplens-cli";
    for (const std::string& word : words)
        command += ' ' + shellWord(word);
    return command;
}

} // namespace warplens
