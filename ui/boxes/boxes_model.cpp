#include "ui/boxes/boxes_model.h"

#include "app/boxes/write_results.h"
#include "gpu/core/contains.h"
#include "ui/boxes/box_places.h"
#include "ui/model/model.h"
#include "ui/model/qt_text.h"

namespace warplens::ui {
namespace {

/// A detector that is still writing changes its file many times.
constexpr int kDetectionsQuietMs = 300;

/// Zooms until the box takes about a quarter of the view, which leaves room for the seams near it.
void zoomOntoBox(Viewport& viewport, const EdgeBox& box) {
    constexpr double kMostScale = 8;
    const EdgeBox image = EdgeBox::whole(viewport.imageSize());
    viewport.fit();
    const double factor = std::min(image.width() / box.width(), image.height() / box.height()) / 4;
    if (factor > 1)
        viewport.zoomBy(std::min(factor, std::max(kMostScale / viewport.scale(), 1.0)));
}

Point middlePixelOf(const EdgeBox& box) {
    return {(box.x0 + box.x1 - 1) / 2, (box.y0 + box.y1 - 1) / 2};
}

} // namespace

BoxesModel::BoxesModel(Model& model) : m_model(model) {
    m_quietAfterChange.setSingleShot(true);
    m_quietAfterChange.setInterval(kDetectionsQuietMs);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, &m_quietAfterChange,
            qOverload<>(&QTimer::start));
    connect(&m_quietAfterChange, &QTimer::timeout, this, &BoxesModel::reload);
    connect(&model.workspace(), &Workspace::documentChanged, this, &BoxesModel::follow);
    connect(&model.workspace(), &Workspace::codeOutputChanged, this, &BoxesModel::map);
    follow();
}

bool BoxesModel::busy() const {
    return m_opener.busy() || m_reader.busy() || m_mapper.busy() || m_writer.busy();
}

void BoxesModel::open(const Path& path) {
    m_opener.start(
        [this, path](const Progress&) {
            const Path file = std::filesystem::absolute(path).lexically_normal();
            return [this, file,
                    read = std::make_shared<const boxes::Detections>(boxes::readDetections(file))] {
                if (file == m_followed)
                    return adopt(read);
                m_offered = read;
                m_model.workspace().edit("Open detections", [&](Document& document) {
                    document.detections.file = file;
                });
            };
        },
        [this](const Error& error) { report(error); });
}

void BoxesModel::close() {
    m_model.workspace().edit("Close the detections",
                             [](Document& document) { document.detections = {}; });
}

void BoxesModel::setMinScore(double score) {
    m_model.workspace().edit("Change the least score",
                             [=](Document& document) { document.detections.minScore = score; });
}

void BoxesModel::setMerges(bool merges) {
    m_model.workspace().edit(merges ? "Merge the boxes" : "Stop merging the boxes",
                             [=](Document& document) { document.detections.merges = merges; });
}

void BoxesModel::exportTo(const Path& path) {
    const std::optional<Question> asked = question();
    if (!asked)
        return emit failed("There are no boxes to export.");
    if (std::error_code absent; std::filesystem::equivalent(path, m_followed, absent))
        return emit failed(pathText(path.filename()) +
                           " holds the detector's own results. Export under another name.");
    m_writer.start(
        [this, path, asked](const Progress& progress) {
            const auto mapped = answerTo(*asked, progress);
            const Index lostShapes =
                boxes::writeResults(path, Overwrite::Allow, *mapped->detections, mapped->unmapped,
                                    CoordinateMap(mapped->program));
            const QString message =
                "Wrote " + toQt(countOf(std::ssize(mapped->unmapped.boxes()), "result")) + " to " +
                pathText(path.filename()) + ". " + toQt(boxes::describeLostShapes(lostShapes));
            return [this, message] { emit exported(message.trimmed()); };
        },
        [this](const Error& error) { report(error); });
}

void BoxesModel::follow() {
    const Path& named = m_model.document().detections.file;
    if (std::exchange(m_followed, named) == named)
        return map();
    if (!m_watcher.files().isEmpty())
        m_watcher.removePaths(m_watcher.files());
    m_chosenEntry.reset();
    m_detections.reset();
    m_asked.reset();
    show(nullptr);
    if (m_offered)
        adopt(std::exchange(m_offered, nullptr));
    else
        reload();
    emit fileChanged();
}

void BoxesModel::reload() {
    if (m_followed.empty())
        return;
    m_reader.start(
        [this, file = m_followed](const Progress&) {
            return [this, file,
                    read = std::make_shared<const boxes::Detections>(boxes::readDetections(file))] {
                if (file == m_followed)
                    adopt(read);
            };
        },
        [this, file = m_followed](const Error& error) {
            if (file != m_followed)
                return;
            m_watcher.addPath(pathText(file));
            // Boxes that were read before stay, as the file may be half written.
            if (!m_detections)
                show(nullptr, toQt(error.what()));
            report(error);
        });
}

void BoxesModel::adopt(SharedDetections detections) {
    // Again each time, as a file that is replaced is no longer watched.
    m_watcher.addPath(pathText(m_followed));
    m_detections = std::move(detections);
    m_chosenEntry.reset();
    map();
}

std::optional<BoxesModel::Question> BoxesModel::question() const {
    if (!m_detections || !m_model.workspace().hasOutput())
        return std::nullopt;
    const Job& job = m_model.workspace().whole()->job();
    const DetectionSettings& settings = m_model.document().detections;
    // With no tiles there are no seams, and a detector's overlapping boxes are meant as they are.
    const bool merges = settings.merges && firstOn<stage::Slice>(job.pipeline());
    return Question{
        m_detections, job.pipeline(), job.program().source(), {settings.minScore, merges}};
}

std::shared_ptr<const BoxesModel::Mapped> BoxesModel::answerTo(const Question& question,
                                                               const Progress& progress) {
    const auto mapped = std::make_shared<Mapped>();
    mapped->detections = question.detections;
    mapped->program = lower(question.pipeline, {question.source, Fill{0}});
    const CoordinateMap map(mapped->program);
    mapped->unmapped = boxes::unmap(*question.detections, map, question.options, progress);
    mapped->hasTiles = map.hasTiles();
    mapped->summary = boxes::describe(mapped->unmapped, map);
    return mapped;
}

void BoxesModel::map() {
    const std::optional<Question> asked = question();
    if (!asked) {
        m_asked.reset();
        if (m_detections)
            show(nullptr, "The boxes are shown once the pipeline has an output.");
        return;
    }
    // Work that is running finishes and is shown, or a fast drag would show nothing.
    m_asksAgain = m_mapper.busy();
    if (m_asksAgain || std::exchange(m_asked, asked) == asked)
        return;
    const auto finish = [this, detections = m_detections](
                            const std::shared_ptr<const Mapped>& mapped, const QString& problem) {
        if (detections == m_detections)
            show(mapped, problem);
        if (m_asksAgain)
            map();
    };
    m_mapper.start(
        [finish, asked](const Progress& progress) {
            return [finish, mapped = answerTo(*asked, progress)] { finish(mapped, {}); };
        },
        [finish, name = m_detections->name](const Error& error) {
            // The panel shows the file's name already.
            std::string_view cause = error.what();
            cause.remove_prefix(error.field() == name ? name.size() + 2 : 0);
            finish(nullptr, sentence(cause) + '.');
        });
}

void BoxesModel::show(std::shared_ptr<const Mapped> mapped, const QString& problem) {
    m_mapped = std::move(mapped);
    m_problem = problem;
    findChosen();
    emit boxesChanged();
}

void BoxesModel::report(const Error& error) {
    if (error.kind() != ErrorKind::Cancelled)
        emit failed(toQt(error.what()));
}

void BoxesModel::choose(std::optional<std::size_t> entry) {
    if (std::exchange(m_chosenEntry, entry) == entry)
        return;
    findChosen();
    emit choiceChanged();
}

void BoxesModel::findChosen() {
    m_chosen = nullptr;
    if (!m_mapped || !m_chosenEntry)
        return;
    for (const boxes::SourceBox& box : m_mapped->unmapped.boxes()) {
        if (contains(box.entries, m_chosenEntry))
            m_chosen = &box;
    }
}

void BoxesModel::showChosen() {
    if (!m_chosen || !m_model.job())
        return;
    const boxes::Detection& best = m_mapped->detections->all[m_chosen->entries.front()];
    const Index item = best.item.value_or(0) % m_model.job()->outputShape().batch;
    m_model.changeView([=](ViewOptions& view) { view.item = item; });
    const BoxPlaces places(m_model, m_mapped->program);
    if (const std::optional<EdgeBox> box = places.onSource(*m_chosen)) {
        zoomOntoBox(m_model.sourceViewport(), *box);
        m_model.sourceViewport().centreOn(middlePixelOf(*box));
    }
    if (const std::optional<EdgeBox> box = places.onOutput(best))
        m_model.outputViewport().centreOn(middlePixelOf(*box));
}

} // namespace warplens::ui
