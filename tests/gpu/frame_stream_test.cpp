#include "gpu/cuda/frame_stream.h"
#include "gpu/cuda/resources.h"
#include "tests/gpu/cases.h"
#include "tests/gpu/runners.h"

#include <deque>
#include <gmock/gmock.h>

namespace warplens::test {
namespace {

using FrameStream = OnGpu;
using testing::HasSubstr;

constexpr Shape kFrame{1, 3, 300, 400};
constexpr Packing kPacking = Packing::Interleaved;

Tensor oneByOne(Tensor frame, const std::vector<Operation>& steps) {
    for (const Operation& step : steps) {
        Tensor next(frame.type(), outputShape(frame.shape(), step), kPacking);
        runOnDevice(frame.view(), step, Window::whole(next.size()), next.mutableView());
        frame = next;
    }
    return frame;
}

TEST_F(FrameStream, GivesEachFramesResultInOrderAndAllocatesNothing) {
    Dice dice(1);
    const Size size{333, 222};
    const Tensor grid = randomGrid(dice, 1, size);
    const std::vector<Operation> steps{Warp{turnAboutCentre(20, 1.2, size, kFrame.size()), size},
                                       GridSample{grid.view(), {}},
                                       TileBatch{planSlices(size, {{128, 96}})}};
    std::vector<Tensor> frames;
    std::deque<Tensor> expected;
    for (int i = 0; i < 23; ++i) {
        frames.push_back(withRandomStrides(dice, dice.noise(PixelType::U8, kFrame, kPacking)));
        expected.push_back(oneByOne(frames.back(), steps));
    }

    cuda::FrameStream stream(PixelType::U8, kFrame, kPacking, steps);
    const Index freeAtStart = cuda::freeDeviceBytes();
    for (auto frame = frames.begin(); !expected.empty(); expected.pop_front()) {
        const auto fillUp = [&] {
            while (frame != frames.end() && !stream.full())
                stream.submit((frame++)->view());
        };
        fillUp();
        const TensorView result = stream.receive();
        // The result must outlast the work that is queued after it.
        fillUp();
        cuda::check(cudaDeviceSynchronize(), "finish");
        ASSERT_TRUE(sameValues(result, expected.front().view()));
    }
    EXPECT_EQ(stream.pending(), 0);
    EXPECT_GE(cuda::freeDeviceBytes(), freeAtStart);
}

TEST_F(FrameStream, RefusesMisuse) {
    cuda::FrameStream stream(PixelType::U8, kFrame, kPacking, {Warp{{}, {8, 8}}});
    EXPECT_THAT(refusal([&] { stream.receive(); }), HasSubstr("no frame is pending"));
    const Tensor other = Dice(1).noise(PixelType::U16, kFrame, kPacking);
    EXPECT_THAT(refusal([&] { stream.submit(other.view()); }), HasSubstr("type or shape"));
    while (!stream.full())
        stream.submit();
    EXPECT_THAT(refusal([&] { stream.submit(); }), HasSubstr("receive one first"));
    EXPECT_THAT(refusal([] { cuda::FrameStream(PixelType::U8, kFrame, kPacking, {}); }),
                HasSubstr("at least one"));
}

} // namespace
} // namespace warplens::test
