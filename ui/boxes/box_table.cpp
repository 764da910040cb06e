#include "ui/boxes/box_table.h"

#include "ui/boxes/box_marks.h"
#include "ui/model/qt_text.h"

namespace warplens::ui {

QString scoreText(double score) {
    return std::abs(score) >= 0.01 ? QString::number(score, 'f', 2) : numberText(score, 1);
}

QString classText(const boxes::Detections& detections, const boxes::SourceBox& box) {
    const std::string name = detections.categoryName(box.entries.front());
    return toQt(name == std::to_string(box.category) ? "class " + name : name);
}

QString tilesText(const boxes::SourceBox& box) {
    constexpr std::size_t kMostListed = 6;
    QStringList numbers;
    for (const Index tile : std::span(box.tiles).first(std::min(box.tiles.size(), kMostListed)))
        numbers << QString::number(tile);
    return numbers.join(", ") + (box.tiles.size() > kMostListed ? "…" : "");
}

void BoxTable::setBoxes(std::shared_ptr<const BoxesModel::Mapped> mapped, bool onlyAtSeams) {
    beginResetModel();
    m_rows.clear();
    m_mapped = std::move(mapped);
    if (m_mapped) {
        for (const boxes::SourceBox& box : m_mapped->unmapped.boxes()) {
            if (box.isAtSeam || !onlyAtSeams)
                m_rows.push_back(&box);
        }
    }
    sortRows();
    endResetModel();
}

QModelIndex BoxTable::indexOf(const boxes::SourceBox* box) const {
    return index(static_cast<int>(std::find(m_rows.begin(), m_rows.end(), box) - m_rows.begin()),
                 0);
}

int BoxTable::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int BoxTable::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : kColumnCount;
}

QString BoxTable::textOf(const boxes::SourceBox& box, int column) const {
    switch (column) {
    case kScore: return scoreText(box.score);
    case kClass: return classText(*m_mapped->detections, box);
    default: return tilesText(box) + (box.isAtSeam && box.tiles.size() == 1 ? ", duplicate" : "");
    }
}

QVariant BoxTable::data(const QModelIndex& index, int role) const {
    const boxes::SourceBox& box = boxAt(index.row());
    if (role == Qt::DisplayRole)
        return textOf(box, index.column());
    if (role == Qt::ToolTipRole)
        return literalToolTip(index.column() == kScore ? numberText(box.score)
                                                       : textOf(box, index.column()));
    if (role == Qt::DecorationRole && index.column() == kTiles && box.isAtSeam)
        return kSeamBoxColour;
    return {};
}

QVariant BoxTable::headerData(int section, Qt::Orientation orientation, int role) const {
    constexpr std::array<const char*, kColumnCount> kTitles{"Score", "Class", "Tiles"};
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? kTitles.at(section)
                                                                    : QVariant();
}

void BoxTable::sort(int column, Qt::SortOrder order) {
    beginResetModel();
    m_sortColumn = column;
    m_sortOrder = order;
    sortRows();
    endResetModel();
}

void BoxTable::sortRows() {
    const double sign = m_sortOrder == Qt::AscendingOrder ? 1 : -1;
    const auto valueOf = [this](const boxes::SourceBox& box) -> double {
        switch (m_sortColumn) {
        case kClass: return static_cast<double>(box.category);
        case kTiles: return box.tiles.empty() ? 0 : static_cast<double>(box.tiles.front());
        default: return box.score;
        }
    };
    // The keys lie side by side, which sorts several times faster than following each pointer.
    std::vector<std::tuple<double, double, const boxes::SourceBox*>> keyed;
    keyed.reserve(m_rows.size());
    for (const boxes::SourceBox* box : m_rows)
        keyed.emplace_back(sign * valueOf(*box), -box->score, box);
    std::sort(keyed.begin(), keyed.end());
    std::transform(keyed.begin(), keyed.end(), m_rows.begin(),
                   [](const auto& key) { return std::get<2>(key); });
}

} // namespace warplens::ui
