#include "app/boxes/box_tree.h"

namespace warplens::boxes {

BoxTree::BoxTree(std::span<const EdgeBox> boxes) {
    m_nodes.reserve(boxes.size());
    for (const EdgeBox& box : boxes)
        m_nodes.push_back({box, box, m_nodes.size()});
    arrange(m_nodes);
}

void BoxTree::arrange(std::span<Node> nodes) {
    if (nodes.empty())
        return;
    EdgeBox all = nodes.front().own;
    for (const Node& node : nodes)
        all = all.joined(node.own);
    const auto middleOf = [isWide = all.width() > all.height()](const Node& node) {
        return isWide ? node.own.x0 + node.own.x1 : node.own.y0 + node.own.y1;
    };
    const std::size_t root = nodes.size() / 2;
    std::nth_element(nodes.begin(), nodes.begin() + std::ssize(nodes) / 2, nodes.end(),
                     [&](const Node& a, const Node& b) { return middleOf(a) < middleOf(b); });
    nodes[root].withBranches = all;
    arrange(nodes.first(root));
    arrange(nodes.subspan(root + 1));
}

std::vector<std::size_t> BoxTree::take(const EdgeBox& around, const Test& test) {
    std::vector<std::size_t> taken;
    takeFrom(m_nodes, around, test, taken);
    std::sort(taken.begin(), taken.end());
    return taken;
}

bool BoxTree::takeFrom(std::span<Node> nodes, const EdgeBox& around, const Test& test,
                       std::vector<std::size_t>& taken) {
    if (nodes.empty())
        return true;
    const std::size_t middle = nodes.size() / 2;
    Node& root = nodes[middle];
    if (root.isAllTaken || !root.withBranches.meets(around))
        return root.isAllTaken;
    if (!root.isTaken && root.own.meets(around) && test(root.number)) {
        root.isTaken = true;
        taken.push_back(root.number);
    }
    const bool firstIsEmpty = takeFrom(nodes.first(middle), around, test, taken);
    const bool secondIsEmpty = takeFrom(nodes.subspan(middle + 1), around, test, taken);
    root.isAllTaken = root.isTaken && firstIsEmpty && secondIsEmpty;
    return root.isAllTaken;
}

} // namespace warplens::boxes
