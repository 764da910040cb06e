#include "ui/stages/grid_table.h"

#include "app/document/formula.h"
#include "app/document/recipe_grid.h"

#include "gpu/core/number_text.h"
#include "ui/model/qt_text.h"

#include <QFont>

#include <cmath>

namespace warplens::ui {

GridTable::GridTable(Model& model, QObject* parent) : QAbstractTableModel(parent), m_model(model) {
    connect(&model.workspace(), &Workspace::documentChanged, this, &GridTable::refresh);
    connect(&model, &Model::viewChanged, this, &GridTable::refresh);
}

int GridTable::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_size.height);
}

int GridTable::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_size.width);
}

QVariant GridTable::data(const QModelIndex& index, int role) const {
    const Point point = m_points[index.row() * m_size.width + index.column()];
    if (role == Qt::DisplayRole)
        return numberText(std::round(point.x * 1e3) / 1e3) + ", " +
               numberText(std::round(point.y * 1e3) / 1e3);
    if (role == Qt::EditRole || role == Qt::ToolTipRole)
        return numberText(point.x, 9) + ", " + numberText(point.y, 9);
    if (role == Qt::TextAlignmentRole)
        return Qt::AlignCenter;
    if (role == Qt::FontRole && m_typed.contains({index.row(), index.column()})) {
        QFont typed;
        typed.setBold(true);
        return typed;
    }
    return {};
}

QVariant GridTable::headerData(int section, Qt::Orientation, int role) const {
    return role == Qt::DisplayRole ? QVariant(section) : QVariant();
}

Qt::ItemFlags GridTable::flags(const QModelIndex& index) const {
    return QAbstractTableModel::flags(index) | Qt::ItemIsEditable;
}

bool GridTable::setData(const QModelIndex& index, const QVariant& value, int) {
    if (value == data(index, Qt::EditRole))
        return true;
    m_model.workspace().edit("Type a grid point", [&](Document& document) {
        editRecipe(
            m_model.workspace().useOperation<stage::Sample>(document), [&](GridRecipe& recipe) {
                const std::string text = value.toString().trimmed().toStdString();
                recipe.typedPoints.erase({index.row(), index.column()});
                if (text.empty())
                    return;
                const std::vector<double> numbers =
                    parseNumbers(withExpressionsEvaluated(text), "point");
                if (numbers.size() != 2)
                    refuse("point", "type x and y, as in 0.5, -1; with decimal commas, 0,5; -1");
                recipe.typedPoints[{index.row(), index.column()}] = {numbers[0], numbers[1]};
            });
    });
    return true;
}

void GridTable::refresh() {
    const Job* job = m_model.workspace().handled();
    const GridGenerator* grid = job && job->grid() ? &generatorOf(*job->grid()) : nullptr;
    if (grid)
        m_typed = recipeOf(*job->pipeline().back().as<stage::Sample>()).typedPoints;
    const bool small = grid && grid->size().width <= kMaxSide && grid->size().height <= kMaxSide;
    const Size size = small ? grid->size() : Size{};
    std::vector<Pixel> pixels;
    for (Index i = 0; i < size.width * size.height; ++i)
        pixels.push_back({i % size.width, i / size.width});
    std::vector<Point> points =
        small ? grid->pointsAt(pixels, m_model.view().item % job->outputShape().batch)
              : std::vector<Point>();

    if (size != m_size) {
        beginResetModel();
        m_size = size;
        m_points = std::move(points);
        endResetModel();
    } else if (small && std::exchange(m_points, points) != points) {
        emit dataChanged(index(0, 0), index(rowCount({}) - 1, columnCount({}) - 1));
    }
}

} // namespace warplens::ui
