#include "app/points/points_text.h"

#include "app/points/number_tree.h"
#include "gpu/core/error.h"

#include <algorithm>

namespace warplens {
namespace {

bool holdsOnlyNumbers(const NumberTree& list) {
    return !list.items.empty() && std::all_of(list.items.begin(), list.items.end(),
                                              [](const NumberTree& item) { return item.number; });
}

/// Sorted keys put "dst" before "src", and some libraries print y first.
bool isNamedSecond(const std::string& name) {
    constexpr std::array kTargets{"dst", "dest", "target", "template"};
    return name == "y" || name == "row" || name == "to" || name.starts_with("to_") ||
           std::any_of(kTargets.begin(), kTargets.end(),
                       [&](const char* word) { return name.starts_with(word); });
}

/// Puts x before y and points before targets, and makes points of a list of x and a list of y.
void orderByNames(NumberTree& tree) {
    std::vector<NumberTree>& items = tree.items;
    for (NumberTree& item : items)
        orderByNames(item);
    if ((items.size() == 2 || (items.size() == 4 && holdsOnlyNumbers(tree))) &&
        isNamedSecond(items.front().name) && !isNamedSecond(items.back().name))
        std::rotate(items.begin(), items.begin() + std::ssize(items) / 2, items.end());
    if (items.size() == 2 && items[0].name == "x" && items[1].name == "y" &&
        holdsOnlyNumbers(items[0]) && items[0].items.size() == items[1].items.size()) {
        std::vector<NumberTree> points;
        for (std::size_t i = 0; i < items[0].items.size(); ++i)
            points.push_back({.items = {items[0].items[i], items[1].items[i]}});
        items = points;
    }
}

std::vector<Point> pairedUp(const std::vector<double>& numbers) {
    std::vector<Point> points;
    for (std::size_t i = 0; i + 1 < numbers.size(); i += 2)
        points.push_back({numbers[i], numbers[i + 1]});
    return points;
}

bool isListOfPoints(const NumberTree& list) {
    return !list.items.empty() &&
           std::all_of(list.items.begin(), list.items.end(), [](const NumberTree& item) {
               return holdsOnlyNumbers(item) && item.items.size() == 2;
           });
}

PointLists fromPointRows(const std::vector<NumberTree>& items) {
    std::vector<std::vector<double>> rows;
    for (const NumberTree& item : items) {
        rows.push_back(item.flattened());
        if (rows.back().size() != rows.front().size())
            refuse("points", "row 1 has ", rows.front().size(), " numbers, but row ", rows.size(),
                   " has ", rows.back().size());
    }
    // pandas numbers the rows in a column of its own.
    bool isNumbered = rows.front().size() % 2 == 1 && rows.front().front() == 0;
    for (std::size_t i = 0; i < rows.size(); ++i)
        isNumbered = isNumbered && rows[i].front() == static_cast<double>(i);
    const std::size_t columns = rows.front().size() - (isNumbered ? 1 : 0);
    if (columns != 2 && columns != 4)
        refuse("points", "a row is x and y, or those and the target's x and y, but these have ",
               rows.front().size(), rows.front().size() == 1 ? " number" : " numbers");
    PointLists lists;
    for (std::vector<double>& row : rows) {
        row.erase(row.begin(), row.begin() + (isNumbered ? 1 : 0));
        lists.from.push_back({row[0], row[1]});
        if (columns == 4)
            lists.to.push_back({row[2], row[3]});
    }
    return lists;
}

PointLists pointListsIn(const NumberTree& tree) {
    const std::vector<NumberTree>& items = tree.items;
    if (items.empty())
        refuse("points", "no x and y were found in the text");
    if (holdsOnlyNumbers(tree)) {
        if (items.size() % 2 == 1)
            refuse("points", "each needs an x and a y, but there are ", items.size(), " numbers");
        return items.size() == 4 ? fromPointRows({tree})
                                 : PointLists{pairedUp(tree.flattened()), {}};
    }
    // Two lists of two points could be two pairs as well; only lists have names.
    if (items.size() == 2 && isListOfPoints(items[0]) && isListOfPoints(items[1]) &&
        (items[0].items.size() != 2 || items[1].items.size() != 2 ||
         items[0].name != items[1].name)) {
        if (items[0].items.size() != items[1].items.size())
            refuse("points", "there are ", items[0].items.size(), " points, but ",
                   items[1].items.size(), " targets");
        return {pairedUp(items[0].flattened()), pairedUp(items[1].flattened())};
    }
    return fromPointRows(items);
}

} // namespace

PointLists parsePoints(std::string_view text) {
    NumberTree tree = parseNumberTree(text, "points");
    orderByNames(tree);
    PointLists lists = pointListsIn(tree);
    requireFewEnoughPoints(lists.from.size());
    return lists;
}

} // namespace warplens
