#pragma once

#include "gpu/pipeline/coordinates.h"

namespace warplens::boxes {

/// Hands out the boxes that lie near another, without a look at them all. Each is handed out once.
class BoxTree {
public:
    using Test = std::function<bool(std::size_t)>;

    explicit BoxTree(std::span<const EdgeBox> boxes);

    /// Removes the boxes that meet `around` and pass the test, and gives their numbers in order.
    std::vector<std::size_t> take(const EdgeBox& around, const Test& test);

private:
    /// The nodes of a range form a tree: the middle one is the root, and each half is a branch.
    struct Node {
        EdgeBox own;
        EdgeBox withBranches;
        std::size_t number = 0;
        bool isTaken = false;
        bool isAllTaken = false;
    };

    static void arrange(std::span<Node> nodes);
    /// Returns whether nothing is left of these nodes.
    static bool takeFrom(std::span<Node> nodes, const EdgeBox& around, const Test& test,
                         std::vector<std::size_t>& taken);

    std::vector<Node> m_nodes;
};

} // namespace warplens::boxes
