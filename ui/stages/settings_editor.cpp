#include "ui/stages/settings_editor.h"

#include "gpu/core/contains.h"
#include "gpu/core/number_text.h"

#include <map>

namespace warplens::ui {
namespace {

/// Pipeline text has short names, some of which say little on their own.
QString labelOfSetting(std::string_view name) {
    static const std::map<std::string_view, const char*> kLabels{
        {"like", "Same as"},         {"a", "Cubic a"},
        {"short", "Short side"},     {"long", "Long side"},
        {"max", "Long side limit"},  {"sizing", "Size rule"},
        {"divide", "Divide by"},     {"std", "Std. deviation"},
        {"zero", "Zero point"},      {"nearest", "Nearest rule"},
        {"siting", "Chroma siting"}, {"offset", "Odd margin"}};
    const auto found = kLabels.find(name);
    return found == kLabels.end() ? sentence(name) : found->second;
}

NumberSteps stepsOfSetting(std::string_view name) {
    const auto isAmong = [name](std::initializer_list<std::string_view> names) {
        return contains(names, name);
    };
    if (isAmong({"size", "box", "margins", "corner", "short", "long", "max", "stride", "channels",
                 "zero"}))
        return kWholeSteps;
    return {isAmong({"fill", "divide"}) ? 1 : 0.01};
}

} // namespace

SettingsEditor::SettingsEditor(Workspace& workspace, Stage kind)
    : Form(workspace, kind, toQt(kind.name())) {
    const Settings settings = kind.settings();
    for (std::size_t i = 0; i < settings.size(); ++i) {
        const auto settingOf = [i](const Chosen& chosen) { return chosen.stage().settings()[i]; };
        showNextWhen([=](const Chosen& chosen) { return settingOf(chosen).onlyFor.empty(); });
        const Field field{
            labelOfSetting(settings[i].name), std::string(settings[i].name), toQt(settings[i].help),
            settings[i].placeholder.empty() ? "not set" : toQt(settings[i].placeholder)};
        const auto get = [=](const Chosen& chosen) { return settingOf(chosen).text(); };
        const auto set = [=](const Chosen& chosen, const std::string& text) {
            settingOf(chosen).set(trimmed(text));
        };

        const std::vector<std::string>& choices = settings[i].choices;
        if (choices.empty()) {
            addNumbers(field, stepsOfSetting(settings[i].name), {get, set});
        } else if (choices == choicesFor(true)) {
            addCheck(field, {[=](const Chosen& chosen) { return get(chosen) == textOf(true); },
                             [=](const Chosen& chosen, bool on) { set(chosen, textOf(on)); }});
        } else {
            QStringList names;
            for (const std::string& choice : choices)
                names << (choice.empty() ? "as the input" : toQt(choice));
            addIndexChoice(
                field, names,
                {[=](const Chosen& chosen) {
                     return static_cast<int>(
                         std::find(choices.begin(), choices.end(), get(chosen)) - choices.begin());
                 },
                 [=](const Chosen& chosen, int index) { set(chosen, choices.at(index)); }});
        }
    }
}

} // namespace warplens::ui
