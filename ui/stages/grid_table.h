#pragma once

#include "ui/model/model.h"

#include <QAbstractTableModel>

namespace warplens::ui {

/// The points of a small grid, one "x, y" in each cell. It is empty for a larger grid.
class GridTable : public QAbstractTableModel {
public:
    static constexpr Index kMaxSide = 16;

    GridTable(Model& model, QObject* parent);

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation,
                                      int role) const override;
    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;
    /// Empty text gives the cell back to the base grid.
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

private:
    void refresh();

    Model& m_model;
    Size m_size;
    std::vector<Point> m_points;
    decltype(GridRecipe::typedPoints) m_typed;
};

} // namespace warplens::ui
