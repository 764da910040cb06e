#pragma once

#include "app/io/files.h"

#include <algorithm>
#include <array>
#include <map>

namespace warplens {

/// The user's own code, and how to call it. Holding one runs nothing.
struct CodeSettings {
    /// CUDA and C++ sources, or one Python script.
    std::vector<Path> files{};
    /// In place of files: a program's words, with {input} and {output} among them.
    std::string command{};
    /// The function to call. By default it is looked for.
    std::string entry{};
    /// The user's own values for parameters, by their names. The others are worked out.
    std::map<std::string, std::string, std::less<>> binds{};
    std::vector<Path> includeFolders{};
    /// NAME or NAME=VALUE.
    std::vector<std::string> defines{};
    /// The code gets red and blue swapped, and the pipeline does not.
    bool feedsBgr = false;

    [[nodiscard]] bool isPython() const {
        return !files.empty() && files.front().extension() == ".py";
    }
    /// The first file's name, or the command's program.
    [[nodiscard]] std::string title() const {
        return (files.empty() ? Path(command.substr(0, command.find(' '))) : files.front())
            .filename();
    }
    bool operator==(const CodeSettings&) const = default;
};

constexpr auto kCodeExtensions =
    std::to_array<std::string_view>({".cu", ".cuh", ".cpp", ".cc", ".cxx", ".py"});

/// By its name.
inline bool isCodeFile(const Path& path) {
    return std::ranges::find(kCodeExtensions, path.extension().native()) != kCodeExtensions.end();
}

} // namespace warplens
