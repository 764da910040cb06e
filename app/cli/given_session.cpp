#include "app/cli/given_session.h"

#include "app/document/pipeline_file.h"
#include "app/document/session.h"
#include "app/report/pack.h"

namespace warplens::cli {
namespace {

bool isSessionText(const std::string& word) {
    std::error_code notAName;
    return word.starts_with('{') && word.ends_with('}') && !std::filesystem::exists(word, notAName);
}

} // namespace

bool givesSession(const std::string& word) {
    return isSessionText(word) || report::isPack(word) || sessionAmong({word});
}

GivenSession::GivenSession(const Arguments& arguments, const std::string& word) {
    if (isSessionText(word)) {
        m_document = parseSession(word, std::filesystem::current_path(), "session");
    } else if (!report::isPack(word)) {
        m_file = word;
        m_document = readSession(m_file);
    } else if (arguments.saveSession) {
        refuse("--save-session", "a pack's files last only as long as the command; unzip the pack, "
                                 "and give the session in it");
    } else {
        const Path folder = m_unpacked.emplace().path() / "pack";
        report::Unpacked unpacked = report::unpackSession(word, folder, stopIfInterrupted);
        m_file = unpacked.session;
        m_document = std::move(unpacked.document);
    }
}

Pipeline givenPipeline(const Arguments& arguments, const std::string& word) {
    if (!report::isPack(word))
        return pipelineFrom(word);
    const GivenSession pack(arguments, word);
    Document stages;
    stages.pipeline = readPipeline(pack.file());
    loadFiles(stages);
    return stages.pipeline;
}

} // namespace warplens::cli
