// The expected answers are the compatibility rules of NVIDIA's CUDA programming guide.

#include "gpu/cuda/runtime/device_code.h"

#include <gmock/gmock.h>

namespace warplens::cuda {
namespace {

std::string objectionTo(const char* architectures, int capability, int driverVersion = 13000) {
    return whyCodeCannotRun({architectures, 12040},
                            {"The card", capability, driverVersion, capability == 87});
}

TEST(DeviceCode, MachineCodeRunsOnTheLaterCardsOfItsFamilyWithAnOlderDriver) {
    for (const int capability : {80, 86, 89, 100, 103})
        EXPECT_EQ(objectionTo("80-real 100-real", capability, 12000), "") << capability;
    EXPECT_EQ(objectionTo("75-real 100-real", 90),
              "The card has compute capability 9.0, and this build has code only for 7.5, 10.0; "
              "build it again on this machine");
    EXPECT_NE(objectionTo("86", 80), "");
}

TEST(DeviceCode, AJetsonNeedsItsOwnMachineCodeOrPtx) {
    EXPECT_NE(objectionTo("75-real 80-real 90", 87), "");
    EXPECT_EQ(objectionTo("87-real", 87, 12020), "");
    EXPECT_EQ(objectionTo("75", 87), "");
}

TEST(DeviceCode, PtxRunsOnAnyLaterCardWithADriverAsNewAsTheToolkit) {
    EXPECT_EQ(objectionTo("75-virtual", 120, 12040), "");
    EXPECT_THAT(objectionTo("90-virtual", 90, 12020),
                testing::HasSubstr("a driver for CUDA 12.4, and this one is for 12.2"));
    EXPECT_NE(objectionTo("90-virtual", 89), "");
}

TEST(DeviceCode, CardsBeforeTuringAreRefused) {
    EXPECT_THAT(objectionTo("70", 70), testing::HasSubstr("7.5 is the oldest supported"));
}

} // namespace
} // namespace warplens::cuda
