#pragma once

#include "app/dataset/located_set.h"
#include "app/dataset/planner.h"
#include "app/dataset/semantic_mask.h"
#include "ui/model/worker.h"
#include "ui/model/workspace.h"

namespace warplens::ui {

/// The data set that the document names, and what the slice settings do to it. It reads and counts
/// off the UI thread.
class LabelModel : public QObject {
    Q_OBJECT

public:
    using SharedSet = std::shared_ptr<const dataset::LocatedSet>;

    struct Plan {
        dataset::PlanCounts counts;
        std::vector<dataset::CutLabel> cut;
    };

    explicit LabelModel(Workspace& workspace);

    /// Takes a set that the document is about to name, so that it is not read twice.
    void offer(SharedSet set) { m_offered = std::move(set); }
    void reload();

    /// Null without one.
    [[nodiscard]] const SharedSet& set() const { return m_set; }
    /// The source's position in the set, if it belongs to it.
    [[nodiscard]] std::optional<Index> shownImage() const;
    /// Null until it is counted; during a drag it lags a little.
    [[nodiscard]] const std::shared_ptr<const Plan>& plan() const { return m_plan; }
    [[nodiscard]] const std::vector<dataset::SweepPoint>& sweep() const { return m_sweep; }
    /// The semantic mask of the shown image. Null if it has none, and until it is read.
    [[nodiscard]] const std::shared_ptr<const dataset::ClassMap>& mask() const { return m_mask; }
    [[nodiscard]] bool busy() const;

    void select(std::optional<dataset::CutLabel> label);
    [[nodiscard]] const std::optional<dataset::CutLabel>& selected() const { return m_selected; }

signals:
    void setChanged();
    void planChanged();
    /// Also for a mask that has been read, as both change only what is drawn.
    void selectionChanged();
    void failed(const QString& message);

private:
    struct Question {
        stage::Slice slice;
        double minAreaRatio;
        bool operator==(const Question&) const = default;
    };

    void follow();
    void adopt(SharedSet set);
    void count();
    void readMask();

    Workspace& m_workspace;
    DatasetSettings m_followed;
    SharedSet m_set;
    SharedSet m_offered;
    std::optional<Question> m_counted;
    std::shared_ptr<const Plan> m_plan;
    std::optional<double> m_sweptRatio;
    std::vector<dataset::SweepPoint> m_sweep;
    std::optional<dataset::CutLabel> m_selected;
    Path m_maskFile;
    std::shared_ptr<const dataset::ClassMap> m_mask;
    Worker m_reader;
    Worker m_maskReader;
    Worker m_counter;
    Worker m_sweeper;
};

} // namespace warplens::ui
