#include "ui/stages/pair_table.h"

#include "gpu/core/number_text.h"
#include "ui/model/qt_text.h"
#include "ui/stages/number_fields.h"
#include "ui/widgets/theme.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QStyledItemDelegate>

namespace warplens::ui {
namespace {

constexpr int kResidualColumn = 4;
constexpr int kMostPairRowsInSight = 6;

class PairRows : public QAbstractTableModel {
public:
    PairRows(PointTool& tool, QObject* parent) : QAbstractTableModel(parent), m_tool(tool) {}

    void refresh() {
        const bool keepsRows = m_pairs.size() == m_tool.pairs().size();
        if (!keepsRows)
            beginResetModel();
        m_pairs = m_tool.pairs();
        if (!keepsRows)
            endResetModel();
        else if (!m_pairs.empty())
            emit dataChanged(index(0, 0), index(rowCount({}) - 1, kResidualColumn));
    }

    [[nodiscard]] int rowCount(const QModelIndex&) const override {
        return static_cast<int>(m_pairs.size());
    }
    [[nodiscard]] int columnCount(const QModelIndex&) const override { return kResidualColumn + 1; }
    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& cell) const override {
        return QAbstractTableModel::flags(cell).setFlag(Qt::ItemIsEditable,
                                                        cell.column() != kResidualColumn);
    }

    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation,
                                      int role) const override {
        constexpr std::array kTitles{"x", "y", "to x", "to y", "error"};
        constexpr std::array kMeanings{"The point, in the source's pixels",
                                       "Its target, in the output's pixels",
                                       "The residual: how many pixels from its target it lands"};
        if (orientation == Qt::Horizontal && role == Qt::DisplayRole)
            return kTitles[section];
        if (orientation == Qt::Horizontal && role == Qt::ToolTipRole)
            return kMeanings[section / 2];
        return QAbstractTableModel::headerData(section, orientation, role);
    }

    [[nodiscard]] QVariant data(const QModelIndex& cell, int role) const override {
        const auto row = static_cast<std::size_t>(cell.row());
        const bool isWorst = cell.column() == kResidualColumn && row == m_tool.fit().worst();
        if (role == Qt::TextAlignmentRole)
            return QVariant::fromValue(Qt::AlignRight | Qt::AlignVCenter);
        if (role == Qt::ForegroundRole && isWorst)
            return colourOf(Tone::Bad);
        if (role == Qt::FontRole && isWorst) {
            QFont bold;
            bold.setBold(true);
            return bold;
        }
        if (role != Qt::DisplayRole && role != Qt::EditRole)
            return {};
        if (cell.column() == kResidualColumn) {
            const std::vector<double>& distances = m_tool.fit().residuals.distances;
            return row < distances.size() ? toQt(tidyNumber(distances[row], 2, 3)) : "–";
        }
        const double value = m_pairs[row].*endOf(cell).*axisOf(cell);
        return toQt(role == Qt::EditRole ? tidyNumber(value, 4, 9) : tidyNumber(value, 1, 5));
    }

    bool setData(const QModelIndex& cell, const QVariant& typed, int) override {
        Point point = m_pairs[cell.row()].*endOf(cell);
        try {
            point.*axisOf(cell) = typedNumber(typed.toString().toStdString(), "points");
        } catch (const Error&) {
            // An edit that throws is how a refusal gets to its place in the editor.
            m_tool.workspace().edit({}, [](Document&) { throw currentError(); });
            return false;
        }
        m_tool.move(cell.row(), endOf(cell), point);
        return true;
    }

private:
    static PointTool::End endOf(const QModelIndex& cell) {
        return cell.column() < 2 ? &PointPair::from : &PointPair::to;
    }
    static double Point::*axisOf(const QModelIndex& cell) {
        return cell.column() % 2 == 0 ? &Point::x : &Point::y;
    }

    PointTool& m_tool;
    std::vector<PointPair> m_pairs;
};

/// Edits a cell in a number field, which commits by itself.
class PairCellEditing : public QStyledItemDelegate {
public:
    PairCellEditing(Workspace& workspace, PairRows* rows)
        : QStyledItemDelegate(rows), m_workspace(workspace), m_rows(rows) {
        // Esc closes the editor, and its loss of the focus must then commit nothing.
        connect(this, &QAbstractItemDelegate::closeEditor, this,
                [](QWidget* editor) { static_cast<TextField*>(editor)->setModified(false); });
    }

    QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem&,
                          const QModelIndex& cell) const override {
        auto* field =
            new TextField([rows = m_rows, cell = QPersistentModelIndex(cell)](const QString& text) {
                if (cell.isValid())
                    rows->setData(cell, text, Qt::EditRole);
            });
        field->setParent(parent);
        field->setNudging(nudgingIn(m_workspace, {1}));
        field->keepFocusAfterEnter();
        return field;
    }
    void setEditorData(QWidget* editor, const QModelIndex& cell) const override {
        static_cast<TextField*>(editor)->showValue(cell.data(Qt::EditRole).toString());
    }
    void setModelData(QWidget* editor, QAbstractItemModel*, const QModelIndex&) const override {
        emit static_cast<TextField*>(editor)->editingFinished();
    }

private:
    Workspace& m_workspace;
    PairRows* m_rows;
};

} // namespace

PairTable::PairTable(PointTool& tool) : m_tool(tool) {
    auto* rows = new PairRows(tool, this);
    setModel(rows);
    setItemDelegate(new PairCellEditing(tool.workspace(), rows));
    setSelectionMode(SingleSelection);
    setTabKeyNavigation(false);
    setWordWrap(false);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    QFont smaller = font();
    smaller.setPointSizeF(smaller.pointSizeF() * 0.9);
    setFont(smaller);
    const int rowHeight = fontMetrics().height() + 5;
    horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    horizontalHeader()->setFixedHeight(rowHeight);
    verticalHeader()->setMinimumSectionSize(rowHeight);
    verticalHeader()->setDefaultSectionSize(rowHeight);
    hide();

    connect(&tool, &PointTool::fitChanged, this, [this, rows, rowHeight] {
        rows->refresh();
        const int count = rows->rowCount({});
        setFixedHeight((std::min(count, kMostPairRowsInSight) + 1) * rowHeight + 2 * frameWidth());
        setVisible(count > 0);
    });
    connect(&tool, &PointTool::marksChanged, this, &PairTable::followChosenPair);
    connect(selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [&tool](const QModelIndex& cell) {
                if (cell.isValid())
                    tool.choosePair(cell.row());
            });
}

void PairTable::followChosenPair() {
    if (const auto pair = m_tool.chosenPair();
        pair && static_cast<int>(*pair) != currentIndex().row())
        setCurrentIndex(model()->index(static_cast<int>(*pair), 0));
}

void PairTable::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Delete) && currentIndex().isValid())
        m_tool.remove(currentIndex().row());
    else
        QTableView::keyPressEvent(event);
}

} // namespace warplens::ui
