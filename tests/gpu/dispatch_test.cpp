// The library's routing between the host and a device, with a stand-in for the device.

#include "gpu/api/slicer.h"
#include "gpu/reference/reference.h"
#include "tests/gpu/cases.h"
#include "tests/gpu/runners.h"

#include <cstring>
#include <deque>
#include <gmock/gmock.h>
#include <set>

namespace warplens::test {
namespace {

using api::kHost;

/// Like a stream, it does what was queued only when it is waited for.
class LazyDevice final : public api::Device {
public:
    std::string problem() override { return trouble; }
    bool isAbsent() override { return absent; }
    int holding(const void*) override { return kHost; }
    int current() override { return number; }
    api::Context enter(int device) override {
        entered.insert(device);
        return &m_earlierNumbers.emplace_back(std::exchange(number, device));
    }
    void leave(api::Context before) noexcept override { number = *static_cast<int*>(before); }
    std::shared_ptr<std::byte> allocate(Index bytes) override {
        ++allocations;
        bytesAllocated += bytes;
        const auto memory = std::make_shared<std::vector<std::byte>>(bytes);
        return {memory, memory->data()};
    }
    void copy(void* to, const void* from, Index bytes, api::Stream) override {
        m_queue.emplace_back([=] { std::memcpy(to, from, bytes); });
    }
    void wait(api::Stream) override {
        ++waits;
        for (const auto& work : std::exchange(m_queue, {}))
            work();
    }
    void run(const TensorView& source, const Operation& operation, const MutableTensorView& output,
             api::Stream) override {
        ranOn = number;
        m_queue.emplace_back(
            [=] { reference::run(source, operation, Region::whole(output.size()), output); });
    }
    Verdict diff(const TensorView&, const TensorView&, std::optional<double>, float*,
                 api::Stream) override {
        throw std::logic_error("not used");
    }

    std::string trouble;
    bool absent = false;
    std::set<int> entered;
    int number = 0;
    int ranOn = kHost;
    int allocations = 0;
    Index bytesAllocated = 0;
    int waits = 0;

private:
    std::vector<std::function<void()>> m_queue;
    std::deque<int> m_earlierNumbers;
};

TEST(Dispatch, AnyMixOfMemoriesGivesTheResultAndOnlyCopiesAreWaitedFor) {
    Dice dice(6);
    for (int round = 0; round < 200; ++round) {
        Case work = randomCase(dice);
        const auto somewhere = [&] { return dice.flip() ? 1 : kHost; };
        const api::Array source{work.source.mutableView(), somewhere()};
        const int gridDevice = work.grid.empty() ? kHost : somewhere();
        const int outputDevice = somewhere();
        const Shape shape = outputShape(work.source.shape(), work.operation);
        Tensor output = outputDevice == kHost
                            ? dice.strided(work.source.type(), shape, Packing::Planar)
                            : Tensor(work.source.type(), shape, Packing::Interleaved);
        const BackendKind backend = dice.flip() ? BackendKind::Cuda : BackendKind::Reference;
        LazyDevice device;
        api::run(source, work.operation, gridDevice, {output.mutableView(), outputDevice},
                 {backend, nullptr, device});

        const bool allOnDevice =
            source.device == 1 && outputDevice == 1 && (work.grid.empty() || gridDevice == 1);
        if (allOnDevice && backend == BackendKind::Cuda) {
            EXPECT_EQ(device.allocations + device.waits, 0);
            EXPECT_EQ(device.ranOn, 1);
            EXPECT_THAT(device.entered, testing::ElementsAre(1));
            device.wait(nullptr);
        }
        EXPECT_EQ(device.number, 0);
        Tensor expected(work.source.type(), shape, Packing::Planar);
        reference::run(source.view, work.operation, Region::whole(shape.size()),
                       expected.mutableView());
        ASSERT_TRUE(sameValues(output.view(), expected.view())) << "round " << round;
    }
}

TEST(Dispatch, TensorsOnTwoDevicesAreRefused) {
    Tensor a(PixelType::U8, {1, 1, 2, 2}, Packing::Planar);
    Tensor b(PixelType::U8, {1, 1, 2, 2}, Packing::Planar);
    LazyDevice device;
    EXPECT_THAT(refusal([&] {
                    api::run({a.mutableView(), 0}, Warp{{}, {2, 2}}, kHost, {b.mutableView(), 1},
                             {.device = device});
                }),
                testing::HasSubstr("on GPUs 0 and 1"));
}

TEST(Dispatch, ASlicerTakesTheCpuForAMissingGpuAndNotForAFailingOne) {
    const api::Slicing slicing{TileParameters{{2, 1}, 0, 0}};
    LazyDevice device;
    device.trouble = "out of memory";
    EXPECT_THAT(refusal([&] { api::Slicer(slicing, {}, device); }),
                testing::HasSubstr("out of memory"));
    device.absent = true;
    api::Slicer slicer(slicing, {}, device);
    Tensor frame = tensorOf(PixelType::U8, {1, 1, 1, 3}, {1, 2, 3});
    EXPECT_EQ(valuesOf(slicer.run({frame.mutableView()}, nullptr).tiles.view),
              (Values{1, 2, 2, 3}));
    EXPECT_THAT(device.entered, testing::IsEmpty());
}

TEST(Dispatch, AWarmSlicerNeitherAllocatesNorWaits) {
    LazyDevice device;
    api::Slicer slicer({TileParameters{{2, 1}, 0.5, 0}}, {}, device);
    for (const double first : {1, 11, 21}) {
        Tensor frame = tensorOf(PixelType::U8, {1, 1, 1, 3}, {first, first + 1, first + 2});
        device.allocations = device.waits = 0;
        const api::Slicer::Tiles cut = slicer.run({frame.mutableView()}, nullptr);
        EXPECT_EQ(device.allocations + device.waits == 0, first > 1);
        device.wait(nullptr);
        EXPECT_EQ(valuesOf(cut.tiles.view), (Values{first, first + 1, first + 1, first + 2}));
        EXPECT_THAT(std::vector(cut.origins, cut.origins + 4), testing::ElementsAre(0, 0, 1, 0));
    }
}

TEST(Dispatch, SizesMayAlternateAndEarlierMemoryStaysValid) {
    LazyDevice device;
    api::Slicer slicer({TileParameters{{2, 1}, 0, 0}}, {}, device);
    Tensor narrow = tensorOf(PixelType::U8, {1, 1, 1, 3}, {1, 2, 3});
    Tensor wide = tensorOf(PixelType::U8, {1, 1, 1, 6}, {4, 5, 6, 7, 8, 9});
    const api::Slicer::Tiles first = slicer.run({narrow.mutableView()}, nullptr);
    slicer.run({wide.mutableView()}, nullptr);
    device.allocations = device.waits = 0;
    EXPECT_EQ(slicer.run({narrow.mutableView()}, nullptr).origins, first.origins);
    slicer.run({wide.mutableView()}, nullptr);
    EXPECT_EQ(device.allocations + device.waits, 0);
    device.wait(nullptr);
    EXPECT_EQ(valuesOf(first.tiles.view), (Values{1, 2, 2, 3}));
    EXPECT_THAT(std::vector(first.origins, first.origins + 4), testing::ElementsAre(0, 0, 1, 0));
}

TEST(Dispatch, OnlyACropsOwnValuesAreUploaded) {
    Tensor large(PixelType::U8, {1, 1, 100, 100}, Packing::Planar);
    std::memset(large.mutableView().data, 7, 10'000);
    Tensor output(PixelType::U8, {1, 1, 50, 2}, Packing::Planar);
    LazyDevice device;
    api::run({large.mutableView().crop({3, 3, 2, 50})}, Warp{{}, {2, 50}}, kHost,
             {output.mutableView()}, {BackendKind::Cuda, nullptr, device});
    EXPECT_EQ(device.bytesAllocated, 200);
    EXPECT_EQ(valuesOf(output.view()), Values(100, 7));
}

} // namespace
} // namespace warplens::test
