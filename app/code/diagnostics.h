// What a compiler said, line by line.
#pragma once

#include "app/io/files.h"
#include "gpu/core/error.h"

namespace warplens::code {

struct SourceLine {
    Path file{}; ///< empty if the place is not known
    int line = 0;
    bool operator==(const SourceLine&) const = default;
};

struct Diagnostic {
    SourceLine where;
    std::string text;
};

/// Its message is whole: the summary, and then the errors.
class BuildError : public Error {
public:
    BuildError(const std::string& summary, std::vector<Diagnostic> errors);

    [[nodiscard]] const std::string& summary() const { return m_summary; }
    [[nodiscard]] const std::vector<Diagnostic>& errors() const { return m_errors; }

private:
    std::string m_summary;
    std::vector<Diagnostic> m_errors;
};

/// Of g++ or nvcc, which ran in `folder`. Output with no error that has a line becomes one error.
std::vector<Diagnostic> errorsIn(std::string_view output, const Path& folder);

/// The header that those errors miss, as it was written; empty if they miss none.
std::string missingHeaderIn(std::span<const Diagnostic> errors);

/// The part of CUDA that those errors show to be in use, if it is one that is not emulated.
std::string featureBeyondEmulation(std::span<const Diagnostic> errors);

} // namespace warplens::code
