#include "app/document/json_text.h"

#include "gpu/core/error.h"

#include <algorithm>

namespace warplens {
namespace {

constexpr int kMaxDepth = 32;

template <class Visit>
void forEachOutsideStrings(std::string_view text, const Visit& visit) {
    bool inString = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '"')
            inString = !inString;
        else if (!inString)
            visit(at);
        else if (text[at] == '\\')
            ++at;
    }
}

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
    // Not by the parser's callback, with which a long list takes quadratic time.
    int depth = 0;
    forEachOutsideStrings(text, [&](std::size_t at) {
        depth += text[at] == '[' || text[at] == '{'   ? 1
                 : text[at] == ']' || text[at] == '}' ? -1
                                                      : 0;
        if (depth > kMaxDepth)
            refuse(name, "it is nested more than ", kMaxDepth, " deep");
    });
    try {
        return Json::parse(text);
    } catch (const Json::exception& error) {
        const std::string_view cause = error.what();
        refuse(name, "it is not valid JSON: ", cause.substr(cause.find("] ") + 2, 200));
    }
}

std::string withNonFiniteAsNull(std::string_view text) {
    std::string mended;
    std::size_t copied = 0;
    forEachOutsideStrings(text, [&](std::size_t at) {
        if (at < copied || (text[at] != 'N' && text[at] != 'I' && text[at] != '-'))
            return;
        for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
            if (text.substr(at).starts_with(word)) {
                mended.append(text.substr(copied, at - copied)).append("null");
                copied = at + word.size();
            }
        }
    });
    return mended.append(text.substr(copied));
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
