// The XML that CI servers read test results from.
#pragma once

#include <span>
#include <string>

namespace warplens::cli {

struct TestCase {
    std::string name;
    double seconds = 0;
    /// In one line; empty if it passed.
    std::string failure{};
    std::string details{};
};

std::string junitXml(const std::string& suite, std::span<const TestCase> cases);

} // namespace warplens::cli
