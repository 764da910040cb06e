#include "ui/services/sessions.h"

#include "app/document/session.h"
#include "app/document/starter.h"
#include "app/document/stored_numbers.h"
#include "app/io/samples.h"
#include "app/text/format.h"
#include "ui/model/qt_text.h"
#include "ui/services/file_places.h"
#include "ui/services/preferences.h"
#include "ui/services/recovery.h"
#include "ui/services/show_channel.h"

namespace warplens::ui {

std::optional<Document> Sessions::read(const Path& path) {
    try {
        return readSession(path);
    } catch (const Error& error) {
        emit failed(toQt(error.what()));
        return std::nullopt;
    }
}

void Sessions::open(const Path& path, const std::optional<BackendChoice>& backend) {
    const std::optional<Document> stored = read(path);
    if (!stored || !settleUnsavedWork())
        return;
    Document document = *stored;
    if (!relocateMissingFiles(document))
        return;
    const bool relocated = formatSession(document, {}) != formatSession(*stored, {});
    document.sides[0].backend = backend.value_or(document.sides[0].backend);
    m_opener.loadSession(document, [this, relocated, file = std::filesystem::absolute(path)](
                                       const Document& loaded) {
        m_workspace.openSession(loaded, file, !relocated);
        if (m_opener.asksQuestions())
            preferences::addRecentFile(pathText(file));
    });
}

void Sessions::recover(const Path& leftover) {
    std::optional<Document> document = read(leftover);
    if (!document || !settleUnsavedWork() || !relocateMissingFiles(*document))
        return;
    m_opener.loadSession(*document, [this, leftover](const Document& loaded) {
        m_workspace.openSession(loaded, Recovery::sessionOf(leftover), false);
        Recovery::discard(leftover);
    });
}

void Sessions::show(const Document& document, const std::function<void()>& done) {
    if (!settleUnsavedWork())
        return;
    m_opener.loadSession(document, [this, done](const Document& loaded) {
        m_workspace.openSession(loaded, {}, true);
        if (done)
            done();
    });
}

void Sessions::openExample(Example example) {
    try {
        show(makeExample(example, dataFolder() / "examples"), [this] {
            m_example = m_workspace.document();
            emit exampleOpened();
        });
    } catch (...) {
        emit failed(toQt(currentError().what()));
    }
}

void Sessions::startAnew(const std::function<void()>& done) {
    Document blank{InputFile::load(pathOf(Sample::Chart))};
    blank.pipeline = {starterStage({stage::Warp{}}, factsOf(*blank.source.image).format)};
    show(blank, done);
}

bool Sessions::relocateMissingFiles(Document& document) {
    // Files tend to move together, so the others are first looked for beside the one just found.
    Path foundIn;
    const std::array wasFile{document.sides[0].isFile(), document.sides[1].isFile()};
    bool cancelled = false;
    document.editFiles([&](InputFile& file, FileRole role) {
        if (cancelled || !m_opener.asksQuestions() || !file.path.is_absolute() ||
            QFile::exists(pathText(file.path)))
            return;
        if (const Path beside = foundIn / file.path.filename();
            !foundIn.empty() && QFile::exists(pathText(beside))) {
            file.path = beside;
            return;
        }
        QStringList buttons{"Locate…"};
        if (role != FileRole::Source)
            buttons << "Go on without it";
        const auto choice = m_questions.choice(
            "A file has moved", "The session uses " + pathText(file.path) + ", which is not there.",
            buttons);
        if (choice == 1) {
            file = {};
            return;
        }
        const auto found = choice
                               ? m_questions.fileToOpen("Locate " + pathText(file.path.filename()),
                                                        imageFilter(), file.path)
                               : std::nullopt;
        cancelled = !found;
        file.path = found.value_or(file.path);
        foundIn = file.path.parent_path();
    });
    // A file's own stages must not be left to run on the source.
    for (const int side : {0, 1}) {
        if (wasFile[side] && !document.sides[side].isFile())
            document.sides[side].pipeline.reset();
    }
    return !cancelled;
}

bool Sessions::save() {
    return m_workspace.sessionPath().empty() ? saveAs() : saveTo(m_workspace.sessionPath());
}

bool Sessions::saveAs() {
    const InputFile& source = m_workspace.document().source;
    const Path suggestion =
        m_workspace.sessionPath().empty()
            ? folderNear(source.path) / fmt::format("{}{}", source.stem(), kSessionExtension)
            : m_workspace.sessionPath();
    const auto path =
        m_questions.fileToSave("Save the session", {"Warplens session (*.warplens)"}, suggestion);
    return path && saveTo(*path);
}

bool Sessions::saveTo(const Path& path) {
    try {
        saveSession(path, m_workspace.document(), Overwrite::Allow);
    } catch (const Error& error) {
        emit failed(toQt(error.what()));
        return false;
    }
    ShowChannel::keepFilesOf(m_workspace.document());
    preferences::addRecentFile(pathText(path));
    m_workspace.markSaved(path);
    return true;
}

bool Sessions::settleUnsavedWork() {
    if (!m_opener.asksQuestions() || !m_workspace.hasSource() || !m_workspace.hasUnsavedWork())
        return true;
    const auto choice = m_questions.choice("Save the session?",
                                           "The settings have changed since they were last saved.",
                                           {"Save", "Discard"});
    return choice && (*choice == 1 || save());
}

} // namespace warplens::ui
