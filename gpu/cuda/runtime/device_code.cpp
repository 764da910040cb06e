#include "gpu/cuda/runtime/device_code.h"

#include "gpu/core/error.h"

#include <sstream>

namespace warplens::cuda {
namespace {

constexpr int kOldestCapability = 75;

std::string capabilityText(int capability) {
    return concat(capability / 10, '.', capability % 10);
}

std::string cudaVersionText(int version) {
    return concat(version / 1000, '.', version % 1000 / 10);
}

} // namespace

std::string whyCodeCannotRun(const DeviceCode& code, const Card& card) {
    const std::string described =
        concat(card.name, " has compute capability ", capabilityText(card.capability));
    if (card.capability < kOldestCapability)
        return concat(described, ", and ", capabilityText(kOldestCapability),
                      " is the oldest supported");

    bool hasPtx = false;
    std::string built;
    std::istringstream architectures(code.architectures);
    for (std::string architecture; architectures >> architecture;) {
        const int capability = std::stoi(architecture);
        built += concat(built.empty() ? "" : ", ", capabilityText(capability));
        const bool isOfItsFamily =
            capability / 10 == card.capability / 10 && capability <= card.capability;
        // Machine code runs on the later cards of its family, but a Jetson needs its own.
        if (!architecture.ends_with("-virtual") &&
            (card.isJetson ? capability == card.capability : isOfItsFamily))
            return {};
        hasPtx = hasPtx || (!architecture.ends_with("-real") && capability <= card.capability);
    }
    if (!hasPtx)
        return concat(described, ", and this build has code only for ", built,
                      "; build it again on this machine");
    if (card.driverVersion < code.toolkitVersion)
        return concat(described, ", so the NVIDIA driver must compile this build's code for it. ",
                      "That takes a driver for CUDA ", cudaVersionText(code.toolkitVersion),
                      ", and this one is for ", cudaVersionText(card.driverVersion));
    return {};
}

} // namespace warplens::cuda
