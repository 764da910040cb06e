// As existing programs do it: with a declaration of their own, and no header of ours.

#include "tests/api/on_device.h"

extern "C" void grid_sampler_cuda(const float* input, const float* grid, float* output,
                                  int input_batch, int input_channels, int input_height,
                                  int input_width, int output_height, int output_width, int mode,
                                  int padding_mode, int align_corners, cudaStream_t stream);

namespace {

TEST_F(OnDevice, GridSamplerCudaTakesHostAndDevicePointersInAnyMix) {
    const std::vector<float> input{0,   1,   2,   10,  11,  12,  20,  21,  22,
                                   100, 101, 102, 110, 111, 112, 120, 121, 122};
    const std::vector<float> corners{-1, -1, 1, -1, -1, 1, 1, 1};
    for (int onDevice = 0; onDevice < 8; ++onDevice) {
        std::vector<float> result(8, -1);
        const float* source = (onDevice & 1) != 0 ? uploaded(input) : input.data();
        const float* grid = (onDevice & 2) != 0 ? uploaded(corners) : corners.data();
        float* output = (onDevice & 4) != 0 ? uploaded(result) : result.data();
        // By then the kernel has been loaded, which may wait.
        if (onDevice == 7)
            hold();
        grid_sampler_cuda(source, grid, output, 1, 2, 3, 3, 2, 2, 0, 0, 0, stream);
        EXPECT_EQ(release(), onDevice == 7);
        EXPECT_THAT(output == result.data() ? result : downloaded(output, 8),
                    testing::ElementsAre(0, 0.5, 5, 5.5, 25, 25.5, 30, 30.5))
            << onDevice;
    }
}

} // namespace
