#pragma once

#include "gpu/core/affine.h"

#include <nlohmann/json.hpp>

namespace warplens {

using Json = nlohmann::ordered_json;

/// Refuses text that is not JSON, with the line and column.
Json parseJson(std::string_view text, const std::string& name);

/// Python's json module writes NaN and Infinity, which JSON does not have.
std::string withNonFiniteAsNull(std::string_view text);

/// Indented, with each list of numbers on one line, and a final newline.
std::string formatJson(const Json& json);

Json toJson(const Affine& matrix);
Json toJson(Size size);
Json toJson(const Box& box);

} // namespace warplens
