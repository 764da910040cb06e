#pragma once

#include "app/cli/commands.h"
#include "app/code/scratch_folder.h"

namespace warplens::cli {

/// Whether the word is a pack's name, a session's name, or a session's text.
bool givesSession(const std::string& word);

/// A session that a command was given. A pack's files last as long as this does.
class GivenSession {
public:
    GivenSession(const Arguments& arguments, const std::string& word);

    [[nodiscard]] const Document& document() const { return m_document; }
    /// Empty for a session that was given as text.
    [[nodiscard]] const Path& file() const { return m_file; }

private:
    std::optional<code::ScratchFolder> m_unpacked;
    Path m_file;
    Document m_document;
};

/// What `pipelineFrom` takes, or a pack.
Pipeline givenPipeline(const Arguments& arguments, const std::string& word);

} // namespace warplens::cli
