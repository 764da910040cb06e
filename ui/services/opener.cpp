#include "ui/services/opener.h"

#include "app/dataset/read_labels.h"
#include "app/document/recipe_grid.h"
#include "app/document/starter.h"
#include "app/io/read.h"
#include "app/io/samples.h"
#include "gpu/core/contains.h"
#include "ui/model/label_model.h"
#include "ui/model/qt_text.h"
#include "ui/services/file_places.h"

#include <QDateTime>
#include <QDir>
#include <QImage>
#include <QMimeData>
#include <QScopedValueRollback>

#include <QUrl>

namespace warplens::ui {
namespace {

namespace fs = std::filesystem;

/// A program that writes a file changes it many times; wait until it has been quiet this long.
constexpr int kSettleMs = 200;

std::vector<Path> neighboursOf(const Path& source) {
    std::vector<Path> files;
    if (sampleNamedBy(source)) {
        for (const Sample sample : choicesOf<Sample>())
            files.push_back(pathOf(sample));
        return files;
    }
    files = imagesIn(source.parent_path());
    if (!contains(files, source))
        files.push_back(source);
    return files;
}

std::vector<Path> expandFolders(const std::vector<Path>& paths) {
    std::vector<Path> files;
    for (const Path& given : paths) {
        const Path path = isBuiltIn(given) ? given : fs::absolute(given);
        std::error_code reportedOnLoading;
        const std::vector<Path> found =
            fs::is_directory(path, reportedOnLoading) ? imagesIn(path) : std::vector{path};
        files.insert(files.end(), found.begin(), found.end());
    }
    if (files.empty())
        refuse(paths.front().string(), "the folder holds no image or array");
    return files;
}

Path firstFileOf(const Path& fileOrFolder) {
    try {
        return expandFolders({fileOrFolder}).front();
    } catch (const Error&) {
        return fileOrFolder; // loading has reported it
    }
}

/// One bad image must not keep a whole set from opening.
InputFile firstReadable(const std::vector<Path>& files) {
    for (std::size_t i = 1; i < std::min<std::size_t>(files.size(), 20); ++i) {
        try {
            return InputFile::load(files[i - 1]);
        } catch (const Error&) {
            continue;
        }
    }
    return InputFile::load(files[std::min<std::size_t>(files.size(), 20) - 1]);
}

/// A picture that is not what its name says is damaged, and no raw dump.
bool needsAnswer(const Error& error, const Path& file) {
    return error.field() == "layout" || error.field() == "key" ||
           (error.field() == "raw" && !hasImageExtension(file));
}

InputFile loadWithAnswer(const Path& path, const std::optional<ReadOptions>& answered) {
    try {
        return InputFile::load(path);
    } catch (const Error& error) {
        if (!needsAnswer(error, path) || !answered)
            throw;
    }
    return InputFile::load(path, *answered);
}

std::optional<ReadOptions> askAbout(Questions& questions, const Path& file, const Error& error) {
    ReadOptions reading;
    if (error.field() == "raw")
        reading.raw.emplace();
    if (error.field() != "layout")
        return questions.reading(file, reading);
    reading.layout = questions.layout(toQt(error.what()));
    return reading.layout ? std::optional(reading) : std::nullopt;
}

} // namespace

std::vector<Path> localFilesIn(const QMimeData& data) {
    std::vector<Path> files;
    for (const QUrl& url : data.urls()) {
        // Not by toLocalFile, which loses the bytes of a name that is not UTF-8.
        if (url.isLocalFile())
            files.emplace_back(
                QByteArray::fromPercentEncoding(url.path(QUrl::FullyEncoded).toLatin1())
                    .toStdString());
    }
    return files;
}

Opener::Opener(Model& model, Questions& questions) : m_model(model), m_questions(questions) {

    for (Worker* loader : {&m_sourceLoader, &m_extraLoader, &m_reloader})
        connect(loader, &Worker::busyChanged, this, &Opener::rested, Qt::QueuedConnection);
    m_settle.setSingleShot(true);
    m_settle.setInterval(kSettleMs);
    connect(&m_settle, &QTimer::timeout, this, &Opener::reload);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, &m_settle, qOverload<>(&QTimer::start));
    // A file that is replaced or deleted drops out of the watch; its folder tells when it is back.
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, this, [this] {
        for (const QString& file : std::as_const(m_watched)) {
            if (!m_watcher.files().contains(file) && QFile::exists(file) && m_watcher.addPath(file))
                m_settle.start();
        }
    });
    connect(&model.workspace(), &Workspace::documentChanged, this, &Opener::watchFiles);
    connect(&model.workspace(), &Workspace::fileRestored, this, &Opener::reload);

    connect(&model.labels(), &LabelModel::failed, this, &Opener::failed);
    connect(&model.labels(), &LabelModel::setChanged, this, [this] {
        const LabelModel& labels = m_model.labels();
        if (const auto shown = labels.shownImage()) {
            emit listed(labels.set()->files);
            emit reached(labels.set()->files[*shown]);
        }
    });
}

bool Opener::busy() const {
    return m_sourceLoader.busy() || m_extraLoader.busy() || m_reloader.busy() || m_isAsking;
}

Worker::OnError Opener::reporter(const Retry& retry) {
    return [this, retry](const Error& error) {
        const Path file = retry.with ? firstFileOf(retry.file) : Path();
        const QScopedValueRollback asking(m_isAsking, true);
        const bool asks = retry.with && m_asksQuestions && needsAnswer(error, file);
        if (const auto answer = asks ? askAbout(m_questions, file, error) : std::nullopt)
            return retry.with(*answer);
        if (!asks)
            emit failed(toQt(error.what()));
        emit gaveUp();
    };
}

void Opener::open(const std::vector<Path>& paths) {
    m_answered.reset();
    const auto labels = std::find_if(paths.begin(), paths.end(), dataset::looksLikeLabels);
    if (labels == paths.end())
        return openSource(paths, true);
    // Labels may come with the folder of their images.
    const auto images = std::find_if(paths.begin(), paths.end(), [&](const Path& path) {
        std::error_code missing;
        return path != *labels && fs::is_directory(path, missing);
    });
    openLabels(*labels, images == paths.end() ? Path() : *images);
}

void Opener::openPipeline(const std::function<Pipeline()>& read) {
    editWith("Replace the stages", [this, read] {
        Document holder;
        holder.pipeline = read();
        loadFiles(holder);
        return [this, stages = holder.pipeline](Document& document) {
            Workspace& workspace = m_model.workspace();
            Pipeline& pipeline = workspace.choice().pipelineIn(document);
            // The decoding belongs to the frame, and a model's preprocessing begins after it.
            const bool keepsDecoding =
                !pipeline.empty() && pipeline.front().isOn && pipeline.front().as<stage::Yuv>() &&
                std::none_of(stages.begin(), stages.end(),
                             [](const Stage& one) { return one.as<stage::Yuv>(); });
            document.stagesAreGuessed = false;
            pipeline.resize(keepsDecoding ? 1 : 0);
            pipeline.insert(pipeline.end(), stages.begin(), stages.end());
            workspace.chooseAfterEdit(workspace.choice().endIn(document));
        };
    });
}

void Opener::openLabels(const Path& labels, const Path& images) {
    const auto whole = [](const Path& path) {
        return path.empty() ? path : toPath(QDir::cleanPath(pathText(fs::absolute(path))));
    };
    emit loading(pathText(whole(labels).filename()));
    m_sourceLoader.start(
        [this, named = DatasetSettings{whole(labels), whole(images)}](const Progress& progress) {
            const auto located = std::make_shared<const dataset::LocatedSet>(
                dataset::LocatedSet::read(named, progress));
            return [this, located, source = located->asLabelled(firstReadable(located->files))] {
                Workspace& workspace = m_model.workspace();
                const bool losesNothing =
                    workspace.sessionPath().empty() && !workspace.hasUnsavedWork();
                workspace.setSource(source);
                m_model.labels().offer(located);
                workspace.edit("Open a data set", [&](Document& document) {
                    // The starter tile follows one image's size, and a set begins at SAHI's.
                    auto& slice = workspace.useOperation<stage::Slice>(document);
                    if (document.dataset.labels.empty() &&
                        Stage{slice} ==
                            starterStage({slice}, {Shape{}.withSize(workspace.sourceSize())}))
                        slice.tile = stage::Slice{}.tile;
                    document.dataset.labels = located->origin.labels;
                    document.dataset.images = located->origin.images;
                });
                // For the same set opened again, which is no edit.
                workspace.setSource(source);
                if (losesNothing)
                    workspace.markSaved({});
                emit openedSeveral();
                emit opened(located->origin.labels, true);
            };
        },
        reporter());
}

void Opener::openSource(const std::vector<Path>& paths, bool relist) {
    emit loading(pathText(paths.front().filename()));
    m_sourceLoader.start(
        [this, paths, relist, answered = m_answered,
         set = m_model.labels().set()](const Progress&) -> Worker::Action {
            std::vector<Path> files = expandFolders(paths);
            const Path first = files.front();
            if (relist) {
                files = files.size() > 1 ? files : neighboursOf(first);
                // Listed even if the first cannot be read, so that the others can be reached.
                if (paths.size() > 1 || (!isBuiltIn(first) && first != fs::absolute(paths.front())))
                    QMetaObject::invokeMethod(this, [this, files] {
                        emit listed(files);
                        emit openedSeveral();
                    });
            }
            const InputFile plain = loadWithAnswer(first, answered);
            const InputFile source = set ? set->asLabelled(plain) : plain;
            return [this, source, files, relist] {
                if (relist)
                    emit listed(files);
                emit reached(source.path);
                m_model.workspace().setSource(source);
                emit opened(source.path, relist);
            };
        },
        reporter({paths.front(), [this, paths, relist](const ReadOptions& answer) {
                      m_answered = answer;
                      openSource(paths, relist);
                  }}));
}

void Opener::editWith(const QString& title, const std::function<Workspace::Edit()>& load,
                      const Retry& retry) {
    m_extraLoader.start(
        [this, title, load](const Progress&) {
            return [this, title, change = load()] { m_model.workspace().edit(title, change); };
        },
        reporter(retry));
}

void Opener::openGrid(const Path& path, const ReadOptions& reading) {
    editWith("Open a grid",
             [=, this] {
                 return [this, file = InputFile::loadGrid(path, reading)](Document& document) {
                     auto& sample = m_model.workspace().useOperation<stage::Sample>(document);
                     // Edits were made for another grid, and would quietly change this one.
                     const GridRecipe before = recipeOf(sample);
                     setRecipe(sample, {.base = GridBase::File,
                                        .alignCorners = before.alignCorners,
                                        .file = file,
                                        .units = usualUnitsOf(*file.image, before.units)});
                 };
             },
             {path, [this, path](const ReadOptions& answer) { openGrid(path, answer); }});
}

void Opener::openSide(int side, const Path& path, const ReadOptions& reading) {
    editWith(
        "Compare with a file",
        [=] {
            return [side, file = InputFile::load(path, reading)](Document& document) {
                document.sides[side].setFile(file);
                // Code is held against stages, which a file does not have.
                document.sides[1 - side].code.reset();
            };
        },
        {path, [this, side, path](const ReadOptions& answer) { openSide(side, path, answer); }});
}

void Opener::swapWithSource(int side) {
    Workspace& workspace = m_model.workspace();
    const InputFile source = workspace.document().source;
    const InputFile file = workspace.document().sides[side].file;
    workspace.edit("Swap the files",
                   [&](Document& document) { document.sides[side].setFile(source); });
    workspace.setSource(file);
    emit reached(file.path);
}

void Opener::openMatrix(const Path& path) {
    editWith("Open a matrix", [this, path] {
        return [this, matrix = readMatrix(path)](Document& document) {
            m_model.workspace().setMatrix(document, matrix);
        };
    });
}

void Opener::openPasted(const QImage& image) {
    const QString folder = pathText(dataFolder() / "pasted");
    const QString file =
        folder + QDateTime::currentDateTime().toString("/yyyy-MM-dd'_'HH-mm-ss-zzz'.png'");
    m_sourceLoader.start(
        [this, image, folder, file](const Progress&) {
            if (!QDir().mkpath(folder) || !image.save(file))
                failWrite(toPath(file));
            return [this, file] { open({toPath(file)}); };
        },
        reporter());
}

void Opener::loadSession(const Document& document,
                         const std::function<void(const Document&)>& done) {
    emit loading(pathText(document.source.path.filename()));
    m_sourceLoader.start(
        [this, loaded = document, done](const Progress&) mutable {
            loadFiles(loaded);
            return [this, loaded, done, files = neighboursOf(loaded.source.path)] {
                emit listed(files);
                emit reached(loaded.source.path);
                done(loaded);
                emit opened(loaded.source.path, false);
            };
        },
        reporter());
}

void Opener::reload() {
    m_reloader.start(
        [this, document = m_model.document()](const Progress&) mutable {
            // Each by itself, so that one that has gone does not hold back the others.
            std::vector<InputFile> fresh;
            QStringList failures;
            document.editFiles([&](const InputFile& file, FileRole role) {
                try {
                    if (file.image)
                        fresh.push_back(loadAgain(file, role));
                } catch (const Error& error) {
                    failures << toQt(error.what()) + ". Its last contents are still in use.";
                }
            });
            return [this, fresh, failures, source = document.source.path] {
                for (const InputFile& file : fresh)
                    m_model.workspace().refreshFile(file);
                emit opened(source, false);
                if (!failures.isEmpty())
                    emit failed(failures.join('\n'));
            };
        },
        reporter());
}

void Opener::readSourceAs(const ReadOptions& reading) {
    m_sourceLoader.start(
        [this, reading, path = m_model.document().source.path](const Progress&) {
            return [this, source = InputFile::load(path, reading)] {
                m_model.workspace().setSource(source);
                emit opened(source.path, false);
            };
        },
        reporter());
}

void Opener::watchFiles() {
    QStringList wanted;
    for (const InputFile& file : m_model.document().files()) {
        if (file.path.is_absolute())
            wanted << pathText(file.path);
    }
    if (std::exchange(m_watched, wanted) == wanted)
        return;
    if (const QStringList old = m_watcher.files() + m_watcher.directories(); !old.isEmpty())
        m_watcher.removePaths(old);
    for (const QString& file : std::as_const(wanted))
        m_watcher.addPaths({file, QFileInfo(file).path()});
}

} // namespace warplens::ui
