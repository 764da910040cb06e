#include "tests/api/on_device.h"

#include <warplens/warplens.hpp>

#include <numeric>

namespace warplens {
namespace {

std::vector<float> counting(std::size_t count, float first) {
    std::vector<float> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

/// A mirror by a warp, a mirror back by a grid, and then two tiles. The width picks the kernels.
TEST_F(OnDevice, AChainOfAllThreeIsCapturedInAGraphAndReplayed) {
    for (const std::int64_t width : {8, 2048}) {
        const std::int64_t height = width / 2;
        const auto count = static_cast<std::size_t>(width * height);
        std::vector<float> points;
        for (std::int64_t y = 0; y < height; ++y) {
            for (std::int64_t x = 0; x < width; ++x)
                points.insert(points.end(),
                              {1 - static_cast<float>(2 * x + 1) / static_cast<float>(width),
                               static_cast<float>(2 * y + 1) / static_cast<float>(height) - 1});
        }
        const auto image = [&] {
            return planar(uploaded(counting(count, 0)), 1, 1, height, width);
        };
        const Tensor frame = image();
        const Tensor mirrored = image();
        const Tensor restored = image();
        const Tensor grid = interleaved(uploaded(points), 1, height, width, 2);
        Slicer slicer({width, height / 2, 0});
        const auto chain = [&] {
            warpAffine(frame, {{-1, 0, static_cast<double>(width - 1), 0, 1, 0}}, mirrored, stream);
            gridSample(mirrored, grid, {}, restored, stream);
            return slicer(restored, stream);
        };
        chain();

        cudaGraph_t graph = nullptr;
        cudaGraphExec_t replay = nullptr;
        ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
        const Tiles tiles = chain();
        ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
        ASSERT_EQ(cudaGraphInstantiateWithFlags(&replay, graph, 0), cudaSuccess);
        const std::vector<float> next = counting(count, 5);
        cudaMemcpyAsync(frame.data, next.data(), count * sizeof(float), cudaMemcpyDefault, stream);
        ASSERT_EQ(cudaGraphLaunch(replay, stream), cudaSuccess);
        EXPECT_TRUE(downloaded(static_cast<const float*>(tiles.tiles.data), count) == next);
        EXPECT_THAT(downloaded(tiles.origins, 4), testing::ElementsAre(0, 0, 0, height / 2));
        cudaGraphExecDestroy(replay);
        cudaGraphDestroy(graph);
    }
}

TEST_F(OnDevice, AWarmSlicerTakesAPinnedFrameWithoutWaitingOrMoving) {
    void* pinned = nullptr;
    ASSERT_EQ(cudaMallocHost(&pinned, 3), cudaSuccess);
    auto* pixels = static_cast<std::uint8_t*>(pinned);
    std::iota(pixels, pixels + 3, 1);
    Slicer slicer({2, 1, 0.5});
    const Tiles first = slicer(planar(pixels, 1, 1, 1, 3), stream);
    cudaStreamSynchronize(stream);
    std::iota(pixels, pixels + 3, 11);
    hold();
    const Tiles second = slicer(planar(pixels, 1, 1, 1, 3), stream);
    EXPECT_TRUE(release());
    EXPECT_TRUE(second.is_on_device);
    EXPECT_EQ(second.host_origins[2], 1);
    EXPECT_EQ(second.tiles.data, first.tiles.data);
    EXPECT_THAT(downloaded(static_cast<const std::uint8_t*>(second.tiles.data), 4),
                testing::ElementsAre(11, 12, 12, 13));
    cudaFreeHost(pinned);
}

TEST_F(OnDevice, APipelineOfSeveralPassesIsCapturedWithItsFramesAndMatrices) {
    const Pipeline pipeline("normalize divide=2 | warp size=2x1 | resize 4x1 like=opencv-nearest");
    float* first = uploaded(counting(4, 0));
    const std::vector<Frame> frames{planar(first, 1, 1, 1, 4),
                                    planar(uploaded(counting(3, 20)), 1, 1, 1, 3)};
    std::array<float, 12> shifts{1, 0, -2, 0, 1, 0, 1, 0, -1, 0, 1, 0};
    float* output = uploaded(std::vector<float>(8));

    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    pipeline(frames, Matrices(shifts.data(), 2), planar(output, 2, 1, 1, 4), stream);
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    ASSERT_EQ(cudaGraphInstantiateWithFlags(&replay, graph, 0), cudaSuccess);
    shifts = {};
    const std::vector<float> next = counting(4, 8);
    cudaMemcpyAsync(first, next.data(), 4 * sizeof(float), cudaMemcpyDefault, stream);
    ASSERT_EQ(cudaGraphLaunch(replay, stream), cudaSuccess);
    EXPECT_THAT(downloaded(output, 8), testing::ElementsAre(5, 5, 5.5, 5.5, 10.5, 10.5, 11, 11));
    cudaGraphExecDestroy(replay);
    cudaGraphDestroy(graph);
}

TEST_F(OnDevice, AWarmPipelineNeitherWaitsNorAllocatesWhereverItsFramesAre) {
    const std::vector<std::uint8_t> ordinary{2, 4};
    void* pinned = nullptr;
    ASSERT_EQ(cudaMallocHost(&pinned, 2), cudaSuccess);
    auto* pixels = static_cast<std::uint8_t*>(pinned);
    std::iota(pixels, pixels + 2, 6);
    const auto frameOf = [](const std::uint8_t* two) { return planar(two, 1, 1, 1, 2); };
    const std::vector<Frame> frames{frameOf(ordinary.data()), frameOf(pixels),
                                    frameOf(uploaded(ordinary)), frameOf(uploaded(ordinary))};
    const Pipeline pipeline("flip horizontal | normalize divide=2");
    float* output = uploaded(std::vector<float>(8));
    const auto freeAfterACall = [&] {
        pipeline(frames, planar(output, 4, 1, 1, 2), stream);
        std::size_t free = 0;
        std::size_t total = 0;
        cudaMemGetInfo(&free, &total);
        return free;
    };
    const std::size_t before = freeAfterACall();
    cudaStreamSynchronize(stream);
    hold();
    EXPECT_EQ(freeAfterACall(), before);
    EXPECT_TRUE(release());
    EXPECT_THAT(downloaded(output, 8), testing::ElementsAre(2, 1, 3.5, 3, 2, 1, 2, 1));
    cudaFreeHost(pinned);
}

} // namespace
} // namespace warplens
