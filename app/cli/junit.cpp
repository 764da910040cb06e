#include "app/cli/junit.h"

#include <pugixml.hpp>
#include <unicode/unistr.h>

#include <algorithm>
#include <sstream>

namespace warplens::cli {
namespace {

/// A file's name can hold any bytes, and XML only UTF-8 without control characters.
std::string xmlText(const std::string& text) {
    std::string valid;
    icu::UnicodeString::fromUTF8(text).toUTF8String(valid);
    std::replace_if(
        valid.begin(), valid.end(), [](unsigned char c) { return c < ' ' && c != '\n'; }, '?');
    return valid;
}

} // namespace

std::string junitXml(const std::string& suite, std::span<const TestCase> cases) {
    pugi::xml_document document;
    pugi::xml_node all = document.append_child("testsuites").append_child("testsuite");
    all.append_attribute("name") = xmlText(suite).c_str();
    all.append_attribute("tests") = cases.size();
    all.append_attribute("failures") = std::count_if(
        cases.begin(), cases.end(), [](const TestCase& one) { return !one.failure.empty(); });
    for (const TestCase& one : cases) {
        pugi::xml_node node = all.append_child("testcase");
        node.append_attribute("classname") = "warplens";
        node.append_attribute("name") = xmlText(one.name).c_str();
        node.append_attribute("time").set_value(one.seconds, 4);
        if (one.failure.empty())
            continue;
        pugi::xml_node failure = node.append_child("failure");
        failure.append_attribute("message") = xmlText(one.failure).c_str();
        failure.text() = xmlText(one.details).c_str();
    }
    std::ostringstream text;
    document.save(text, "  ");
    return text.str();
}

} // namespace warplens::cli
