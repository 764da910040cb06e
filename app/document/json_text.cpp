#include "app/document/json_text.h"

#include "gpu/core/error.h"

#include <algorithm>

namespace warplens {
namespace {

constexpr int kMaxDepth = 32;

void append(std::string& text, const Json& json, const std::string& indent) {
    const bool flat =
        json.is_array() &&
        std::all_of(json.begin(), json.end(), [](const Json& item) { return item.is_primitive(); });
    if (json.is_primitive() || json.empty()) {
        // A file name need not be UTF-8.
        text += json.dump(-1, ' ', false, Json::error_handler_t::replace);
        return;
    }
    const std::string inner = indent + "  ";
    const char* separator = "";
    text += json.is_array() ? '[' : '{';
    for (const auto& entry : json.items()) {
        text += std::exchange(separator, flat ? ", " : ",");
        text += flat ? "" : '\n' + inner;
        text += json.is_object() ? Json(entry.key()).dump() + ": " : "";
        append(text, entry.value(), inner);
    }
    text += flat ? "" : '\n' + indent;
    text += json.is_array() ? ']' : '}';
}

} // namespace

Json parseJson(std::string_view text, const std::string& name) {
    try {
        return Json::parse(text, [&](int depth, Json::parse_event_t, const Json&) {
            if (depth > kMaxDepth)
                refuse(name, "it is nested more than ", kMaxDepth, " deep");
            return true;
        });
    } catch (const Json::exception& error) {
        const std::string_view cause = error.what();
        refuse(name, "it is not valid JSON: ", cause.substr(cause.find("] ") + 2, 200));
    }
}

std::string formatJson(const Json& json) {
    std::string text;
    append(text, json, "");
    return text + '\n';
}

Json toJson(const Affine& matrix) {
    // Adding zero turns −0 into 0.
    const auto row = [&](int first) {
        return Json{matrix.m[first] + 0.0, matrix.m[first + 1] + 0.0, matrix.m[first + 2] + 0.0};
    };
    return {row(0), row(3)};
}

Json toJson(Size size) {
    return {size.width, size.height};
}

Json toJson(const Box& box) {
    return {box.x0, box.y0, box.x1, box.y1};
}

} // namespace warplens
