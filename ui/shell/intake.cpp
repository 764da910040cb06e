#include "ui/shell/intake.h"

#include "app/dataset/read_labels.h"
#include "app/document/pipeline_file.h"
#include "app/document/recipe_grid.h"
#include "app/document/session.h"
#include "app/io/samples.h"
#include "app/report/pack.h"
#include "gpu/pipeline/presets.h"
#include "ui/model/code_model.h"
#include "ui/services/file_places.h"
#include "ui/services/stored_view.h"
#include "ui/stages/grid_editor.h"
#include "ui/stages/warp_editor.h"

#include <QMimeData>
#include <QRegularExpression>
#include <QUuid>

namespace warplens::ui {
namespace {

/// Printed matrices may start with a word too, such as "tensor".
bool startsWithAStage(const QString& text) {
    const std::string word =
        plainWord(text.section(QRegularExpression("[\\s|]"), 0, 0).toStdString());
    const auto isStage = [&](const Stage& stage) { return stage.name() == word; };
    const auto isPreset = [&](const Preset& preset) { return preset.name == word; };
    return std::any_of(everyStage().begin(), everyStage().end(), isStage) ||
           std::any_of(presets().begin(), presets().end(), isPreset);
}

bool isMatrixFile(const Path& file) {
    const QStringList extensions{".txt", ".csv", ".yml", ".yaml", ".xml"};
    return extensions.contains(pathText(file.extension()), Qt::CaseInsensitive) &&
           !dataset::looksLikeLabels(file) && !looksLikePipeline(file) && !holdsCalibration(file);
}

} // namespace

Intake::Intake(Model& model, BoxesModel& boxes, Opener& opener, Sessions& sessions,
               Questions& questions)
    : m_model(model), m_boxes(boxes), m_opener(opener), m_sessions(sessions),
      m_questions(questions) {
    connect(&opener, &Opener::rested, this, &Intake::advance);
    // What came with a file that could not be opened was meant for that file.
    connect(&opener, &Opener::gaveUp, this, [this] { m_steps.clear(); });
}

void Intake::open(const std::vector<Path>& paths) {
    sort(paths, std::nullopt);
}

void Intake::take(const QMimeData& data, std::optional<int> side) {
    std::vector<Path> files = localFilesIn(data);
    const QString text = data.text().trimmed();
    if (files.empty() && text.startsWith('/') && QFile::exists(text))
        files.push_back(toPath(text));
    if (files.empty() && text.isEmpty() && !data.hasImage())
        return;

    const InputFile& source = m_model.document().source;
    const bool isOne = files.size() == 1;
    // A spreadsheet offers its cells as a picture too.
    const bool isPicture = data.hasImage() && !text.contains('\t');
    if (isOne && isMatrixFile(files[0]))
        m_opener.openMatrix(files[0]);
    else if (isOne && side && isImageFile(files[0]))
        m_opener.openSide(*side, files[0]);
    else if (!files.empty())
        sort(files,
             m_model.job() && !isBuiltIn(source.path) && !m_sessions.showsExample()
                 ? std::optional(OpenWork{source, m_model.workspace().whole()->job().outputShape(),
                                          m_model.workspace().hasStarterStages() &&
                                              m_model.document().sides == Document{}.sides})
                 : std::nullopt);
    else if (isPicture)
        m_opener.openPasted(qvariant_cast<QImage>(data.imageData()));
    else if (startsWithAStage(text))
        m_opener.openPipeline([typed = text.toStdString()] { return pipelineFrom(typed); });
    else
        pasteMatrix(m_model.workspace(), text);
}

void Intake::sort(const std::vector<Path>& paths, const std::optional<OpenWork>& beside) {
    if (paths.empty())
        return;
    m_steps.clear();
    if (const auto session = sessionAmong(paths))
        return m_sessions.open(*session);
    if (const auto pack = std::ranges::find_if(paths, report::isPack); pack != paths.end())
        return unpack(*pack);
    m_sorter.start(
        [this, paths, beside](const Progress&) {
            return [this, roles = rolesOf(paths, beside)] { plan(roles); };
        },
        [this](const Error& error) { reportFailure(error); });
}

void Intake::unpack(const Path& pack) {
    if (!m_sessions.settleUnsavedWork())
        return;
    emit m_opener.loading(pathText(pack.filename()));
    m_sorter.start(
        [this, pack,
         folder = dataFolder() / "unpacked" /
                  toPath(QUuid::createUuid().toString(QUuid::Id128))](const Progress& progress) {
            std::filesystem::create_directories(folder.parent_path());
            return [this, pack, unpacked = report::unpackSession(pack, folder, progress)] {
                m_opener.loadSession(
                    unpacked.document, [this, pack, view = unpacked.view](const Document& loaded) {
                        m_model.workspace().openSession(loaded, {}, true);
                        try {
                            restoreView(m_model, view);
                        } catch (const Error& error) {
                            emit m_model.notice(
                                "The pack's view was left out: " + toQt(error.what()) + '.');
                        }
                        emit m_opener.opened(std::filesystem::absolute(pack), true);
                    });
            };
        },
        [this](const Error& error) { reportFailure(error); });
}

void Intake::reportFailure(const Error& error) {
    emit m_opener.failed(toQt(error.what()));
    emit m_opener.gaveUp();
}

void Intake::plan(FileRoles roles) {
    const Workspace& workspace = m_model.workspace();
    const bool isAFreshStart = !roles.sources.empty() && workspace.history().count() == 0 &&
                               workspace.sessionPath().empty() &&
                               (!workspace.hasSource() || !workspace.hasUnsavedWork());
    if (roles.sources.empty() && !m_model.workspace().hasSource())
        roles.sources = {pathOf(Sample::Chart)};
    // An example's stages and its faulty side are not the user's settings.
    if (!roles.sources.empty() && m_sessions.showsExample())
        m_steps.emplace_back([this] { m_sessions.startAnew({}); });
    if (!roles.sources.empty())
        m_steps.emplace_back([this, roles] { m_opener.open(roles.sources); });
    if (!roles.pipeline.empty())
        m_steps.emplace_back([this, path = roles.pipeline] {
            m_opener.openPipeline([path] { return readPipeline(path); });
        });
    if (!roles.grid.empty())
        m_steps.emplace_back([this, path = roles.grid] { m_opener.openGrid(path); });
    if (!roles.calibration.empty())
        m_steps.emplace_back([this, path = roles.calibration] {
            Workspace& workspace = m_model.workspace();
            workspace.edit("Undistort", [&](Document& document) {
                undistortWith(workspace, document, readCalibration(path));
            });
        });
    if (!roles.output.empty())
        m_steps.emplace_back([this, path = roles.output] {
            m_opener.openSide(m_model.document().sides[0].isFile() ? 0 : 1, path);
        });
    if (!roles.code.empty())
        m_steps.emplace_back([this, files = roles.code] { openCode(files); });
    if (!roles.detections.empty())
        m_steps.emplace_back([this, path = roles.detections] { m_boxes.open(path); });
    if (isAFreshStart)
        m_steps.emplace_back([this] { m_model.workspace().beginHere(); });
    advance();
}

void Intake::openCode(const std::vector<Path>& files) {
    Workspace& workspace = m_model.workspace();
    // Held against stages that nobody chose, right code would be full of faults.
    if (m_opener.asksQuestions() &&
        (workspace.hasStarterStages() || workspace.document().stagesAreGuessed)) {
        const std::array kUsual{"yolo 640x640", "imagenet 224", "resize 224x224"};
        const std::optional<int> choice = m_questions.choice(
            "What is it meant to do?",
            pathText(files.front().filename()) +
                " is held against the stages. Choose the nearest; T changes them afterwards.",
            {"YOLO's letterbox", "ImageNet's crop", "A plain resize", "The present stages"});
        if (!choice)
            return;
        workspace.edit("Say what was meant", [&](Document& document) {
            if (*choice < std::ssize(kUsual))
                document.pipeline = pipelineFrom(kUsual.at(*choice));
            document.stagesAreGuessed = false;
        });
    }
    m_model.code().open(files);
}

void Intake::advance() {
    while (!m_steps.empty() && !m_opener.busy()) {
        const std::function<void()> step = std::move(m_steps.front());
        m_steps.pop_front();
        step();
    }
}

} // namespace warplens::ui
