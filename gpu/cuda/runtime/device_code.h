// Whether a build holds code that a card can run. The driver only says so inside a context, which
// takes hundreds of megabytes of the card's memory.
#pragma once

#include <string>

namespace warplens::cuda {

/// CUDA versions are written as CUDART_VERSION is: 12040 for 12.4.
struct DeviceCode {
    std::string architectures; ///< as CMake writes them, with spaces between: "75 80-real"
    int toolkitVersion;
};

struct Card {
    std::string name;
    int capability; ///< 86 for 8.6
    int driverVersion;
    bool isJetson = false;
};

/// Empty if it can.
std::string whyCodeCannotRun(const DeviceCode& code, const Card& card);

} // namespace warplens::cuda
