#pragma once

#include "ui/boxes/boxes_model.h"

#include <QAbstractTableModel>

namespace warplens::ui {

QString scoreText(double score);
/// The name that the file gives, or else such as "class 3".
QString classText(const boxes::Detections& detections, const boxes::SourceBox& box);
/// "3, 4"
QString tilesText(const boxes::SourceBox& box);

/// A row for each box on the source. It writes only the cells that are on the screen, and sorts
/// by itself, as a proxy would take seconds over 100,000 rows.
class BoxTable : public QAbstractTableModel {
public:
    enum Column { kScore, kClass, kTiles, kColumnCount };

    using QAbstractTableModel::QAbstractTableModel;

    void setBoxes(std::shared_ptr<const BoxesModel::Mapped> mapped, bool onlyAtSeams);
    [[nodiscard]] const boxes::SourceBox& boxAt(int row) const { return *m_rows[row]; }
    /// Not valid if it has no row.
    [[nodiscard]] QModelIndex indexOf(const boxes::SourceBox* box) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation,
                                      int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    [[nodiscard]] QString textOf(const boxes::SourceBox& box, int column) const;
    void sortRows();

    std::shared_ptr<const BoxesModel::Mapped> m_mapped;
    std::vector<const boxes::SourceBox*> m_rows;
    int m_sortColumn = kScore;
    Qt::SortOrder m_sortOrder = Qt::DescendingOrder;
};

} // namespace warplens::ui
