#include "app/dataset/label_writers.h"

#include "app/text/format.h"

namespace warplens::dataset {

Path labelFileFor(LabelFormat format, const char* kind, const Json& record, const Json& tile) {
    return tileFolder(format, kind, record.at("split")) /
           Path(tile.at("file").get<std::string>()).filename().replace_extension(".txt");
}

std::string asciiJson(const Json& json) {
    return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

JsonListFile::JsonListFile(const Path& path, const Json& head, const std::string& listName)
    : m_file(path, Overwrite::Allow) {
    std::string text = asciiJson(head);
    text.back() = ',';
    m_file.write(fmt::format("{}\n\"{}\":[", text, listName));
}

void JsonListFile::add(const Json& item) {
    m_file.write(std::exchange(m_separator, ",\n") + asciiJson(item));
}

void JsonListFile::commit(const std::string& lastName, const std::vector<std::string>& lastItems) {
    if (!lastName.empty())
        m_file.write(fmt::format("\n],\n\"{}\":[", lastName));
    m_separator = "\n";
    for (const std::string& item : lastItems)
        m_file.write(std::exchange(m_separator, ",\n") + item);
    m_file.write("\n]}\n");
    m_file.commit(false);
}

} // namespace warplens::dataset
