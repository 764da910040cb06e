#include "app/code/toolchain.h"

#include "app/code/child.h"
#include "gpu/core/number_text.h"

#include <unistd.h>

namespace warplens::code {
namespace {

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

std::optional<Path> findProgram(std::string_view name, std::string_view folders) {
    for (const std::string_view folder : splitAny(folders, ":")) {
        if (const Path path = std::filesystem::absolute(Path(folder) / name);
            access(path.c_str(), X_OK) == 0)
            return path;
    }
    return std::nullopt;
}

} // namespace

Path hostCompiler() {
    if (const std::optional<Path> found = findProgram("g++", variable("PATH")))
        return *found;
    refuse("compiler", "there is no g++ on the PATH to build your code with. On Debian or Ubuntu, "
                       "run: sudo apt install g++");
}

Path pythonInterpreter() {
    if (const std::optional<Path> found = findProgram("python3", variable("PATH")))
        return *found;
    refuse("python", "there is no python3 on the PATH. Start Warplens from the environment that "
                     "your script needs.");
}

Path runnerProgram() {
    const std::string beside = programFolder().string();
    if (const auto found =
            findProgram("warplens-runner", beside + ':' + beside + "/../libexec/warplens"))
        return *found;
    refuse("warplens-runner", "it is missing from ", beside, "; install Warplens again");
}

std::optional<Path> findNvcc() {
    std::string folders;
    for (const char* home : {"CUDA_HOME", "CUDA_PATH"})
        folders += variable(home).empty() ? "" : variable(home) + "/bin:";
    return findProgram("nvcc", folders + variable("PATH") + ":/usr/local/cuda/bin");
}

} // namespace warplens::code
