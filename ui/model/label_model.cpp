#include "ui/model/label_model.h"

#include "ui/model/qt_text.h"

namespace warplens::ui {
namespace {

bool namesSameFiles(const DatasetSettings& a, const DatasetSettings& b) {
    return a.labels == b.labels && a.images == b.images;
}

} // namespace

LabelModel::LabelModel(Workspace& workspace) : m_workspace(workspace) {
    connect(&workspace, &Workspace::documentChanged, this, &LabelModel::follow);
}

std::optional<Index> LabelModel::shownImage() const {
    return m_set ? m_set->positionOf(m_workspace.document().source.path) : std::nullopt;
}

bool LabelModel::busy() const {
    return m_reader.busy() || m_maskReader.busy() || m_counter.busy() || m_sweeper.busy();
}

void LabelModel::select(std::optional<dataset::CutLabel> label) {
    m_selected = label;
    emit selectionChanged();
}

void LabelModel::follow() {
    const DatasetSettings& named = m_workspace.document().dataset;
    const bool isAnother = !namesSameFiles(std::exchange(m_followed, named), named);
    if (m_offered && namesSameFiles(m_offered->origin, named)) {
        adopt(std::exchange(m_offered, nullptr));
    } else if (isAnother) {
        adopt(nullptr);
        reload();
    }
    count();
    readMask();
}

void LabelModel::readMask() {
    const auto shown = shownImage();
    // A depth map has no classes to colour.
    const Path file = shown && dataset::maskKindOf(m_set->set.fields) == "masks"
                          ? m_set->set.images[*shown].mask
                          : Path();
    if (std::exchange(m_maskFile, file) == file)
        return;
    m_mask.reset();
    if (file.empty())
        return m_maskReader.cancel();
    m_maskReader.start(
        [this, file, set = m_set, size = m_set->set.images[*shown].size](const Progress&) {
            return [this, file, set,
                    picture = std::make_shared<const dataset::ClassMap>(
                        dataset::classMapOf(dataset::readSemanticMask(file, size), set->set))] {
                if (set != m_set || file != m_maskFile)
                    return;
                m_mask = picture;
                emit selectionChanged();
            };
        },
        [this](const Error& error) {
            if (error.kind() != ErrorKind::Cancelled)
                emit failed(toQt(error.what()));
        });
}

void LabelModel::reload() {
    if (m_followed.labels.empty())
        return;
    m_reader.start(
        [this, named = m_followed](const Progress& progress) {
            return [this, set = std::make_shared<const dataset::LocatedSet>(
                              dataset::LocatedSet::read(named, progress))] {
                if (namesSameFiles(set->origin, m_followed))
                    adopt(set);
            };
        },
        [this](const Error& error) {
            if (error.kind() != ErrorKind::Cancelled)
                emit failed(toQt(error.what()));
        });
}

void LabelModel::adopt(SharedSet set) {
    m_reader.cancel();
    m_sweeper.cancel();
    m_set = std::move(set);
    m_counted.reset();
    m_plan.reset();
    m_sweptRatio.reset();
    m_sweep.clear();
    m_selected.reset();
    m_maskFile.clear();
    m_mask.reset();
    count();
    readMask();
    emit setChanged();
    emit planChanged();
}

void LabelModel::count() {
    const Document& document = m_workspace.document();
    const Question question{document.slicing(), document.dataset.minAreaRatio};
    if (!m_set)
        return;
    if (std::exchange(m_sweptRatio, question.minAreaRatio) != question.minAreaRatio)
        m_sweeper.start(
            [this, set = m_set, question](const Progress& progress) {
                return [this, set,
                        points = dataset::sweepPlans(set->set, question.minAreaRatio, progress)] {
                    if (set != m_set)
                        return;
                    m_sweep = points;
                    emit planChanged();
                };
            },
            [this](const Error& error) {
                if (error.kind() != ErrorKind::Cancelled)
                    emit failed(toQt(error.what()));
            });
    // A running count finishes and is shown, or a fast drag would show none.
    if (m_counter.busy() || std::exchange(m_counted, question) == question)
        return;
    const auto show = [this, set = m_set](const std::shared_ptr<const Plan>& plan) {
        if (set == m_set)
            m_plan = plan;
        count();
        emit planChanged();
    };
    m_counter.start(
        [show, set = m_set, question](const Progress&) {
            const auto plan = std::make_shared<Plan>();
            plan->counts =
                dataset::countPlan(set->set, question.slice, question.minAreaRatio, &plan->cut);
            return [show, plan] { show(plan); };
        },
        [show](const Error&) { show(nullptr); });
}

} // namespace warplens::ui
