#include "ui/dataset/label_lists.h"

#include "app/text/format.h"
#include "gpu/core/number_text.h"
#include "ui/model/label_model.h"
#include "ui/model/model.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/file_list.h"
#include "ui/widgets/widgets.h"

#include <QAbstractListModel>

#include <cmath>

namespace warplens::ui {

/// Writes only the rows that are on the screen, as there may be a million.
class LazyRows : public QAbstractListModel {
public:
    using QAbstractListModel::QAbstractListModel;

    void setRows(std::size_t count, std::function<QString(int)> textOf) {
        beginResetModel();
        m_count = static_cast<int>(count);
        m_textOf = std::move(textOf);
        endResetModel();
    }
    [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : m_count;
    }
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        return role == Qt::DisplayRole   ? m_textOf(index.row())
               : role == Qt::ToolTipRole ? literalToolTip(m_textOf(index.row()))
                                         : QVariant();
    }

private:
    int m_count = 0;
    std::function<QString(int)> m_textOf;
};

LabelLists::LabelLists(Model& model, FileList& files)
    : m_model(model), m_files(files), m_cut(new LazyRows(this)), m_problems(new LazyRows(this)) {
    setObjectName("dataset.lists");
    setUsesScrollButtons(false);
    LabelModel& labels = model.labels();
    addList(m_cut, "dataset.cut", "Choose an object to see it", [this, &labels](int row) {
        const dataset::CutLabel label = labels.plan()->cut[row];
        labels.select(label);
        m_awaitsImage = true;
        if (labels.shownImage() != label.image)
            emit m_files.chosen(labels.set()->files[label.image]);
        goToSelection();
    });
    addList(m_problems, "dataset.problems", "What was left out in reading the labels", [](int) {});
    connect(&labels, &LabelModel::planChanged, this, &LabelLists::showCutObjects);
    connect(&labels, &LabelModel::setChanged, this, &LabelLists::showProblems);
    // Queued, so that the viewport has the new image's size.
    connect(&model.workspace(), &Workspace::documentChanged, this, &LabelLists::goToSelection,
            Qt::QueuedConnection);
    showCutObjects();
    showProblems();
}

void LabelLists::addList(LazyRows* rows, const QString& name, const QString& toolTip,
                         const std::function<void(int)>& onChoice) {
    auto* list = described(new QListView, name, toolTip);
    list->setModel(rows);
    list->setUniformItemSizes(true);
    list->setLayoutMode(QListView::Batched);
    list->setFrameShape(QFrame::NoFrame);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(list->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [onChoice](const QItemSelection& chosen) {
                if (!chosen.isEmpty())
                    onChoice(chosen.front().top());
            });
    addTab(list, {});
}

void LabelLists::showCutObjects() {
    const auto plan = m_model.labels().plan();
    const std::size_t count = plan ? plan->cut.size() : 0;
    m_cut->setRows(count, [plan, located = m_model.labels().set()](int row) {
        const auto [position, number, fate] = plan->cut[row];
        const dataset::LabelledImage& image = located->set.images[position];
        const dataset::Label& label = image.labels[number];
        return toQt(
            fmt::format("{}, {} × {}{}  ·  {}",
                        printable(dataset::categoryName(located->set.categories, label.category)),
                        std::llround(label.bounds.x1 - label.bounds.x0),
                        std::llround(label.bounds.y1 - label.bounds.y0),
                        fate == dataset::Fate::Dropped ? ", dropped" : "",
                        Path(image.name).filename().string()));
    });
    setTabText(0, toQt("Never whole (" + formatCount(static_cast<Index>(count)) + ')'));
}

void LabelLists::showProblems() {
    const LabelModel::SharedSet located = m_model.labels().set();
    const std::size_t count = located ? located->set.issues.size() : 0;
    m_problems->setRows(count,
                        [located](int row) { return toQt(located->set.issues[row].text()); });
    setTabText(1, toQt("Problems (" + formatCount(static_cast<Index>(count)) + ')'));
}

void LabelLists::goToSelection() {
    const LabelModel& labels = m_model.labels();
    const auto& selected = labels.selected();
    if (!m_awaitsImage || !selected || labels.shownImage() != selected->image)
        return;
    m_awaitsImage = false;
    const dataset::Bounds box =
        labels.set()->set.images[selected->image].labels[selected->label].bounds;
    const Size image = m_model.workspace().sourceSize();
    Viewport& viewport = m_model.sourceViewport();
    viewport.fit();
    // The object takes a third of the view, which leaves room for the tile edges that cut it.
    viewport.zoomBy(std::clamp(std::min(static_cast<double>(image.width) / (box.x1 - box.x0),
                                        static_cast<double>(image.height) / (box.y1 - box.y0)) /
                                   3,
                               1.0, 8 / viewport.scale() + 1));
    viewport.centreOn({(box.x0 + box.x1 - 1) / 2, (box.y0 + box.y1 - 1) / 2});
}

} // namespace warplens::ui
