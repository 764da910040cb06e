// Which value each parameter of the user's function gets. docs/audit.md lists the values.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace warplens::binding {

/// From a parameter's path, such as "config.fill", to its value as text, such as "fill" or "114".
using Binding = std::map<std::string, std::string, std::less<>>;

/// What is bound beside the parameters. No parameter's name begins so.
namespace setting {
constexpr const char* kSourceLayout = "@source_layout";
constexpr const char* kOutputLayout = "@output_layout";
constexpr const char* kOutputType = "@output_type";
/// These two launch a kernel that has no launcher.
constexpr const char* kThreads = "@threads";
constexpr const char* kBlock = "@block";
/// Functions to call before the entry and after it.
constexpr const char* kSetup = "@setup";
constexpr const char* kCleanup = "@cleanup";
} // namespace setting

/// Empty if it is not bound.
inline std::string valueIn(const Binding& binding, std::string_view path) {
    const auto found = binding.find(path);
    return found == binding.end() ? std::string() : found->second;
}

} // namespace warplens::binding
