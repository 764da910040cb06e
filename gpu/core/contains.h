#pragma once

#include <algorithm>
#include <iterator>

namespace warplens {

/// C++23 has this as std::ranges::contains.
template <class Range, class Value>
bool contains(const Range& range, const Value& value) {
    return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

} // namespace warplens
