// The numbers in a program's print or a table, with the brackets and lines that group them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

/// A number, or a list. A list of one item is that item, and empty lists are left out.
struct NumberTree {
    /// The key or the variable that it was given to, in lower case.
    std::string name{};
    std::optional<double> number{};
    std::vector<NumberTree> items{};

    /// All its numbers, in order.
    [[nodiscard]] std::vector<double> flattened() const;
};

/// Reads what NumPy, PyTorch, Python, JSON, cv::Mat or a spreadsheet prints. Outside brackets each
/// line is a list, and a heading names the numbers under it. Other words are skipped.
NumberTree parseNumberTree(std::string_view text, const std::string& field);

} // namespace warplens
