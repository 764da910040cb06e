#pragma once

#include <locale>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>

namespace warplens {

enum class ErrorKind { Input, Device, Write, Cancelled };

/// The one exception type. `field` names the setting at fault, where there is one, so that an
/// editor can show the message beside it.
class Error : public std::runtime_error {
public:
    Error(ErrorKind kind, const std::string& message, std::string field = {},
          std::optional<std::size_t> stage = {})
        : std::runtime_error(message), m_kind(kind), m_field(std::move(field)), m_stage(stage) {}

    [[nodiscard]] ErrorKind kind() const { return m_kind; }
    [[nodiscard]] const std::string& field() const { return m_field; }
    /// The place in its pipeline of the stage that has the field, from 0.
    [[nodiscard]] std::optional<std::size_t> stage() const { return m_stage; }

private:
    ErrorKind m_kind;
    std::string m_field;
    std::optional<std::size_t> m_stage;
};

/// Joins the parts as text, the same in every locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    (text << ... << parts);
    return text.str();
}

/// Refuses bad input. `subject` is the field or the file at fault.
template <class... Parts>
[[noreturn]] void refuse(const std::string& subject, const Parts&... cause) {
    throw Error(ErrorKind::Input, concat(subject, ": ", cause...), subject);
}

/// The exception being handled, as an Error. Call it inside a catch block.
Error currentError();

} // namespace warplens
