#pragma once

#include <csetjmp>
#include <string>

namespace warplens {

/// libpng and libjpeg report an error by jumping out of their own calls.
class LongJump {
public:
    /// False if `calls` failed. The jump skips destructors, so `calls` may own nothing that has
    /// one.
    template <class Calls>
    [[nodiscard]] bool attempt(const Calls& calls) {
        if (setjmp(m_place) != 0)
            return false;
        calls();
        return true;
    }

    [[noreturn]] void fail(const char* complaint) {
        m_complaint = complaint;
        std::longjmp(m_place, 1);
    }

    [[nodiscard]] const std::string& complaint() const { return m_complaint; }

private:
    std::jmp_buf m_place{};
    std::string m_complaint;
};

} // namespace warplens
