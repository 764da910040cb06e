#include "app/report/html.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

namespace warplens::report {

std::size_t visibleLength(std::string_view text) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
    const auto held = static_cast<std::int32_t>(std::min<std::size_t>(text.size(), U8_MAX_LENGTH));
    std::int32_t length = 0;
    UChar32 letter = 0;
    U8_NEXT(bytes, length, held, letter);
    const bool isHidden = letter < 0 || u_iscntrl(letter) || U_IS_UNICODE_NONCHAR(letter);
    return isHidden && letter != '\n' ? 0 : length;
}

Html::Html(std::string_view text) {
    while (!text.empty()) {
        const std::size_t length = visibleLength(text);
        switch (const char first = text.front()) {
        case '&': m_code += "&amp;"; break;
        case '<': m_code += "&lt;"; break;
        case '>': m_code += "&gt;"; break;
        case '"': m_code += "&quot;"; break;
        case '\'': m_code += "&#39;"; break;
        case '\t': m_code += first; break;
        default:
            m_code += length > 0 ? std::string(text.substr(0, length))
                                 : fmt::format("\\x{:02x}", static_cast<unsigned char>(first));
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
}

Html Html::trusted(std::string code) {
    Html html;
    html.m_code = std::move(code);
    return html;
}

} // namespace warplens::report
