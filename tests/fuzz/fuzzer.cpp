// libFuzzer's entry points. WARPLENS_FUZZ names the target; installer/fuzz runs them all.

#include "tests/fuzz/targets.h"

#include <cstdint>
#include <cstdlib>
#include <iostream>

namespace {

const warplens::fuzz::Target* chosenTarget = nullptr;

} // namespace

/// With no target named, lists each with the extensions of its seeds.
extern "C" int LLVMFuzzerInitialize(int*, char***) {
    const char* name = std::getenv("WARPLENS_FUZZ");
    for (const warplens::fuzz::Target& target : warplens::fuzz::targets()) {
        if (name && target.name == name) {
            chosenTarget = &target;
            return 0;
        }
    }
    for (const warplens::fuzz::Target& target : warplens::fuzz::targets()) {
        std::cout << target.name;
        for (const std::string& extension : target.seedExtensions)
            std::cout << ' ' << extension;
        std::cout << '\n';
    }
    std::exit(name ? 2 : 0);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    chosenTarget->run({reinterpret_cast<const char*>(data), size});
    return 0;
}
