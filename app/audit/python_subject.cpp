// A Python function, which app/runner/call_function.py calls.

#include "app/audit/cases.h"
#include "app/audit/subjects.h"
#include "app/audit/unlikeness.h"
#include "app/binding/name.h"
#include "app/binding/vocabulary.h"
#include "app/code/toolchain.h"
#include "app/io/write.h"
#include "app/text/format.h"

namespace warplens::audit {
namespace {

using binding::Binding;
using binding::Choice;
using binding::Doubt;
using nlohmann::json;

constexpr const char* kForm = "@form";
/// Importing PyTorch from a cold disk takes long.
constexpr double kSecondsToImport = 120;

std::optional<Choice> choiceFor(const std::string& parameter, const Task& task) {
    const binding::Name name(parameter);
    const auto among = [&](std::initializer_list<const char*> values, Doubt doubt = Doubt::None) {
        Choice choice{{parameter}, {}, doubt};
        for (const char* value : values)
            choice.options.push_back({value});
        return choice;
    };
    if (task.grid() && name.has("grid"))
        return among({"grid"});
    if (task.grid() && name.has("padding"))
        return among({"padding_name"});
    if (task.grid() && name.has("mode"))
        return among({"mode_name"});
    if (task.grid() && name.has("align"))
        return among({"align_corners"});
    if (name.has("matrix m mat theta homography transform affine") || parameter == "H")
        return among({"matrix_forward", "matrix_inverse", "homography_forward",
                      "homography_inverse", "matrix_theta"},
                     Doubt::Geometry);
    if (name.lengthAxis())
        return among({name.lengthAxis() == binding::Axis::X ? "output_width" : "output_height"});
    if (name.has("size dsize shape imgsz"))
        return among({"output_width,output_height", "output_height,output_width", "output_width"},
                     Doubt::Shape);
    if (name.has("fill"))
        return among({"fill[0]"});
    return std::nullopt;
}

class PythonSubject final : public Subject {
public:
    PythonSubject(CodeSettings settings, const code::Limits& limits)
        : m_settings(std::move(settings)), m_limits(limits),
          m_script(std::filesystem::absolute(m_settings.files.front())) {}

    void load(const Progress& progress) override {
        const FileReader refusesWhatIsMissing(m_script);
        const auto files = code::embeddedFiles();
        const auto driver = std::find_if(files.begin(), files.end(),
                                         [](const auto& one) { return one.name.ends_with(".py"); });
        m_child.reset();
        // Without cached bytecode, an edit within the same second is never missed.
        auto child = std::make_unique<code::Child>(std::vector<std::string>{
            code::pythonInterpreter(), "-B", m_folder.write(driver->name, driver->text), m_script,
            m_settings.entry});
        const code::Limits limits{std::max(kSecondsToImport, m_limits.seconds), m_limits.bytes};
        child->allow(limits, progress);
        m_signature = json::parse(child->receiveLine().value_or(""), nullptr, false);
        if (!m_signature.is_object())
            throw code::BuildError(
                fmt::format("On import, {} {}.", m_settings.title(),
                            code::Breakdown::of(child->ending(), limits, child->takeOutput()).text),
                {});
        if (m_signature.contains("error"))
            throw code::BuildError(m_settings.title() + " cannot be audited.",
                                   {{lineIn(m_signature), m_signature["error"]}});
        if (m_signature["parameters"].empty())
            throw code::BuildError("The function must take the image as its first parameter.", {});
        m_child = std::move(child);
    }

    double bindTo(const Task& task, const Progress& progress) override {
        m_choices = {{{kForm}, {{"numpy"}, {"torch"}, {"pillow"}}}};
        for (const json& parameter :
             std::span(m_signature["parameters"].get_ref<json::array_t&>()).subspan(1)) {
            const std::string name = parameter["name"];
            // A default is what the user's code runs with, and so is a part of what is audited.
            const std::optional<Choice> choice =
                parameter["optional"] && !task.grid() ? std::nullopt : choiceFor(name, task);
            if (choice)
                m_choices.push_back(*choice);
            else if (!parameter["optional"] && !m_settings.binds.contains(name))
                refuse("binding", "what is the parameter ", name, "? Bind it to a value");
        }
        applyOwnValues(m_choices, m_settings.binds);
        const Trial trial(trialFor(task, freedom()));
        bool hasHitLimit = false;
        const double unlikeness = searchChoices(
            m_choices,
            [&](const Binding& binding) {
                const Outcome outcome =
                    hasHitLimit ? Outcome{} : call(trial.task(), binding, progress);
                hasHitLimit = hasHitLimit || outcome.hitLimit();
                return trial.unlikenessOf(outcome);
            },
            40);
        m_isRecognised = unlikeness < kUnrecognised;
        return unlikeness;
    }

    Outcome run(const Task& task, const RunOptions&, const Progress& progress) override {
        return call(task, bindingOf(m_choices), progress);
    }

    [[nodiscard]] Freedom freedom() const override { return freedomOf(bindingOf(m_choices)); }

    [[nodiscard]] Description description() const override {
        Description described{.entry = m_signature.value("name", m_settings.entry),
                              .where = lineIn(m_signature),
                              .files = {m_script},
                              .isRecognised = m_isRecognised};
        described.parameters.push_back({m_signature["parameters"][0]["name"], "", "source"});
        for (const Choice& choice : m_choices)
            described.parameters.push_back({choice.paths.front(), "",
                                            choice.options[choice.taken].front(), choice.doubt,
                                            m_settings.binds.contains(choice.paths.front())});
        return described;
    }

private:
    [[nodiscard]] code::SourceLine lineIn(const json& reply) const {
        const int line = reply.value("line", 0);
        return {line > 0 ? m_script : Path(), line};
    }

    json fileOf(const std::string& name, const Image& image) const {
        const Path path = m_folder.path() / (name + ".npy");
        AtomicFile file(path, Overwrite::Allow);
        writeImage(file, image);
        file.commit(false);
        return {{"file", path.string()}};
    }

    json argumentFor(const std::string& name, const std::string& value, const Task& task) const {
        if (task.grid() && value == "grid") {
            Image grid = Image::of(task.gridPoints());
            grid.layout = Layout::NHWC;
            return fileOf("grid", grid);
        }
        if (task.grid() && (value == "mode_name" || value == "padding_name"))
            return value == "mode_name" ? nameOf(task.grid()->options.mode)
                                        : nameOf(task.grid()->options.padding);
        if (value.size() >= 2 && (value.front() == '"' || value.front() == '\'') &&
            value.back() == value.front())
            return value.substr(1, value.size() - 2);
        if (value == "True" || value == "False" || value == "None")
            return value == "None" ? json() : json(value == "True");
        const std::vector<double> values =
            binding::Vocabulary(task, binding::buffersFor(task, {}, {}))
                .valuesOf(value, {}, 0, name);
        if (value == "align_corners" || value == "true" || value == "false")
            return values.front() != 0;
        if (value.starts_with("matrix_") || value.starts_with("homography_")) {
            Tensor matrix(PixelType::F32, {1, 1, std::ssize(values) / 3, 3}, Packing::Planar);
            std::copy_n(values.begin(), matrix.shape().values(),
                        matrix.mutableView().values<float>());
            return fileOf("matrix", Image::of(matrix));
        }
        json numbers = json::array();
        for (const double number : values)
            numbers.push_back(number == std::trunc(number) && std::abs(number) < 1e15
                                  ? json(std::llround(number))
                                  : json(number));
        return numbers.size() == 1 ? numbers.front() : numbers;
    }

    Outcome call(const Task& task, const Binding& binding, const Progress& progress) {
        if (!m_child)
            load(progress);
        const Path output = m_folder.path() / "output.npy";
        std::filesystem::remove(output);
        json request{{"image", fileOf("input", sourceFor(task, m_settings.feedsBgr))},
                     {"output", output.string()},
                     {"form", binding::valueIn(binding, kForm)},
                     {"arguments", json::object()}};
        for (const auto& [name, value] : binding) {
            if (name != kForm)
                request["arguments"][name] = argumentFor(name, value, task);
        }
        std::unique_ptr<code::Child> child = std::move(m_child);
        child->allow(m_limits, progress);
        const std::string line = request.dump() + '\n';
        child->send(std::as_bytes(std::span(line)));
        const json reply = json::parse(child->receiveLine().value_or(""), nullptr, false);
        if (!reply.is_object())
            return outcomeOf(code::Breakdown::of(child->ending(), m_limits, child->takeOutput()),
                             {});
        m_child = std::move(child);
        if (reply.contains("error"))
            return {.refusal = Finding{"crash",
                                       fmt::format("The code raises {}", reply.value("error", "")),
                                       {},
                                       lineIn(reply)}};
        return outcomeInFile(output, task);
    }

    CodeSettings m_settings;
    code::Limits m_limits;
    Path m_script;
    code::ScratchFolder m_folder;
    std::unique_ptr<code::Child> m_child;
    json m_signature;
    binding::Choices m_choices;
    bool m_isRecognised = true;
};

} // namespace

std::unique_ptr<Subject> makePythonSubject(const CodeSettings& settings,
                                           const code::Limits& limits) {
    return std::make_unique<PythonSubject>(settings, limits);
}

} // namespace warplens::audit
