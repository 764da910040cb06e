#include "gpu/pipeline/text.h"

#include "gpu/pipeline/presets.h"

namespace warplens {
namespace {

constexpr std::string_view kOff = "off";

Stage stageNamed(const Word& word) {
    constexpr std::pair<std::string_view, std::string_view> kSpellings[] = {
        {"normalise", "normalize"}, {"centre-crop", "center-crop"}};
    std::string name = word.name.empty() ? plainWord(word.value) : word.name + '=' + word.value;
    for (const auto& [other, usual] : kSpellings)
        name = name == other ? usual : name;
    std::vector<std::string> names;
    for (const Stage& stage : everyStage()) {
        if (stage.name() == name)
            return stage;
        names.emplace_back(stage.name());
    }
    for (const Preset& preset : presets())
        names.emplace_back(preset.name);
    refuseChoice(name, names, "name");
}

/// Gives each word to its setting.
class StageReader {
public:
    explicit StageReader(Stage stage)
        : m_stage(std::move(stage)), m_given(m_stage.settings().size()) {}

    Stage read(std::span<const Word> words) {
        for (const Word& word : words)
            take(word);
        // In the stage's own order, as whether a setting applies depends on those before it.
        for (std::size_t i = 0; i < m_given.size(); ++i) {
            const Setting setting = m_stage.settings()[i];
            if (const std::optional<std::string>& given = m_given[i]) {
                if (!setting.onlyFor.empty())
                    refuse(std::string(setting.name), "it is only for ", setting.onlyFor);
                setting.set(*given);
            }
        }
        requireWhatIsNeeded();
        return m_stage;
    }

private:
    void take(const Word& word) {
        const Settings settings = m_stage.settings();
        const std::size_t place = word.name.empty() ? placeOfBare(word.value, settings)
                                                    : placeOfNamed(plainWord(word.name), settings);
        const std::string name(settings[place].name);
        if (m_given[place])
            refuse(name, "it is given twice");
        const bool isFlag = word.name.empty() && settings[place].form == Setting::Form::Named;
        if (word.value.empty())
            refuse(name, "it has no value");
        m_given[place] = isFlag ? "true" : word.value;
    }

    static std::size_t placeOfNamed(const std::string& name, const Settings& settings) {
        std::vector<std::string> names;
        for (const Setting& setting : settings) {
            if (setting.name == name)
                return names.size();
            names.emplace_back(setting.name);
        }
        // Other libraries' words for what `like` chooses.
        if ((name == "mode" || name == "interpolation" || name == "resample") &&
            std::find(names.begin(), names.end(), "like") != names.end() &&
            std::find(names.begin(), names.end(), "size") != names.end())
            refuse(name, "libraries differ in each mode, so name one with like=, such as "
                         "like=opencv-linear, like=pillow-bicubic or like=torch-nearest");
        refuseChoice(name, names, "setting");
    }

    /// A value by itself, or the name of a setting that is true or false.
    [[nodiscard]] std::size_t placeOfBare(const std::string& value,
                                          const Settings& settings) const {
        std::vector<std::string> choices;
        for (std::size_t place = 0; place < settings.size(); ++place) {
            const Setting& setting = settings[place];
            if (setting.form != Setting::Form::Named && !m_given[place] && accepts(place, value))
                return place;
            if (setting.choices == choicesFor(true) && setting.name == plainWord(value))
                return place;
            for (const std::string& choice : setting.choices) {
                if (!choice.empty())
                    choices.push_back(setting.form == Setting::Form::Named
                                          ? concat(setting.name, '=', choice)
                                          : choice);
            }
            if (setting.form == Setting::Form::Named && setting.choices.empty())
                choices.push_back(concat(setting.name, '='));
        }
        if (std::find(choices.begin(), choices.end(), plainWord(value)) != choices.end() ||
            choices.empty())
            refuse("setting", '"', printable(value), "\" is one word too many");
        refuseChoice(value, choices, "setting");
    }

    [[nodiscard]] bool accepts(std::size_t place, const std::string& value) const {
        Stage trial = m_stage;
        const Setting setting = trial.settings()[place];
        try {
            if (!setting.choices.empty())
                setting.set(value);
            return true;
        } catch (const Error&) {
            return false;
        }
    }

    void requireWhatIsNeeded() {
        const Settings settings = m_stage.settings();
        for (std::size_t i = 0; i < settings.size(); ++i) {
            const std::string name(settings[i].name);
            const bool isSet = !settings[i].text().empty();
            if (m_given[i] && !isSet)
                refuse(name, "a later setting takes its place, so give only one of them");
            if (!m_given[i] && isSet && settings[i].form == Setting::Form::Bare)
                refuse(name, "it is missing; write it as in \"", m_stage.name(), ' ',
                       settings[i].text(), '"');
        }
    }

    Stage m_stage;
    std::vector<std::optional<std::string>> m_given;
};

} // namespace

Pipeline parsePipeline(std::string_view text) {
    if (text.size() > kMostPipelineBytes)
        refuse("pipeline", "its text is longer than ", kMostPipelineBytes, " bytes");
    Pipeline pipeline;
    for (Sentence words : splitPipelineText(text)) {
        const bool isOff = words.size() > 1 && words.front().name.empty() &&
                           plainWord(words.front().value) == kOff;
        words.erase(words.begin(), words.begin() + (isOff ? 1 : 0));
        try {
            const std::vector<Sentence> stages = expandPreset(words);
            const auto* yuv = firstOn<stage::Yuv>(pipeline);
            if (stages.size() > 1 && !isOff && yuv && yuv->format == YuvFormat::P010 &&
                yuv->depth == YuvDepth::Sixteen && !firstOn<stage::Cast>(pipeline))
                refuse(
                    "preset",
                    "it divides by 255, and p010 is decoded to 16 bits. Write \"yuv p010 bits=8\"");
            for (const Sentence& one : stages) {
                pipeline.push_back(
                    StageReader(stageNamed(one.front())).read(std::span(one).subspan(1)));
                pipeline.back().isOn = !isOff;
            }
        } catch (const Error& error) {
            throw inStage(error, pipeline.size(), printable(words.front().value));
        }
        if (pipeline.size() > kMostStages)
            refuse("pipeline", "it has more than ", kMostStages, " stages");
    }
    return pipeline;
}

std::string formatStage(const Stage& stage) {
    Stage own = stage;
    Stage usual = everyStage()[stage.kind.index()];
    const Settings defaults = usual.settings();
    std::string text = stage.isOn ? std::string(stage.name()) : concat(kOff, ' ', stage.name());
    const Settings settings = own.settings();
    for (std::size_t i = 0; i < settings.size(); ++i) {
        const Setting& setting = settings[i];
        const std::string value = setting.text();
        if (value.empty() || !setting.onlyFor.empty() ||
            (setting.form != Setting::Form::Bare && value == defaults[i].text()))
            continue;
        text += ' ' + (setting.form == Setting::Form::Named ? concat(setting.name, '=') : "") +
                asOneWord(value);
    }
    return text;
}

std::string formatPipeline(const Pipeline& pipeline, std::string_view between) {
    std::string text;
    for (const Stage& stage : pipeline)
        text += concat(text.empty() ? "" : between, formatStage(stage));
    return text;
}

} // namespace warplens
