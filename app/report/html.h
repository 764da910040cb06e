// Markup in which users' text cannot become a tag: whatever is not Html already is escaped.
#pragma once

#include "app/text/format.h"

namespace warplens::report {

class Html {
public:
    Html() = default;
    Html(std::string_view text);
    Html(const std::string& text) : Html(std::string_view(text)) {}
    Html(const char* text) : Html(std::string_view(text)) {}

    /// For markup of the project's own.
    static Html trusted(std::string code);

    [[nodiscard]] const std::string& code() const { return m_code; }
    [[nodiscard]] bool empty() const { return m_code.empty(); }
    Html& operator+=(const Html& more) {
        m_code += more.m_code;
        return *this;
    }

private:
    std::string m_code;
};

/// `pattern` is markup, with {} for each part.
template <std::size_t Length, class... Parts>
Html markup(const char (&pattern)[Length], const Parts&... parts) {
    return Html::trusted(fmt::format(fmt::runtime(pattern), Html(parts).code()...));
}

/// How many bytes the first character of `text` has. It is 0 if they are not UTF-8, or if the
/// character would be invisible or would reorder the text around it.
std::size_t visibleLength(std::string_view text);

} // namespace warplens::report
