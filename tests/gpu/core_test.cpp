#include "gpu/core/memory_budget.h"
#include "gpu/core/names.h"
#include "gpu/core/parallel.h"
#include "gpu/core/validate.h"
#include "tests/support/tensors.h"

#include <gmock/gmock.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <thread>
#include <unistd.h>

namespace warplens::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

TEST(Conventions, MeanWhatTheirLibrariesMean) {
    const auto read = [](const Affine& matrix, Convention convention) {
        return toOutputToSource(matrix, convention, {9, 5}, {3, 3}).m;
    };
    EXPECT_THAT(read({{2, 0, 4, 0, 4, -8}}, Convention::Forward),
                Pointwise(DoubleNear(1e-12), {0.5, 0.0, -2.0, 0.0, 0.25, 2.0}));
    // Identity theta stretches edge to edge, or corner centre to corner centre.
    EXPECT_THAT(read({}, Convention::Theta),
                Pointwise(DoubleNear(1e-12), {3.0, 0.0, 1.0, 0.0, 5.0 / 3, 1.0 / 3}));
    EXPECT_THAT(read({}, Convention::ThetaAligned),
                Pointwise(DoubleNear(1e-12), {4.0, 0.0, 0.0, 0.0, 2.0, 0.0}));
}

TEST(MemoryBudget, IsTheLeastThatAnyControlGroupHasLeft) {
    const std::filesystem::path root = concat(testing::TempDir(), "warplens-groups-", getpid());
    const auto write = [&](const std::string& name, const char* text) {
        std::filesystem::create_directories((root / name).parent_path());
        std::ofstream(root / name) << text;
    };
    write("proc/meminfo", "MemTotal: 90 kB\nMemAvailable: 50 kB\n");
    write("proc/self/cgroup", "0::/job/step\n");
    write("sys/fs/cgroup/job/step/memory.max", "max\n");
    EXPECT_EQ(availableMemory(root), 50 * 1024);

    write("sys/fs/cgroup/job/memory.max", "9000\n");
    write("sys/fs/cgroup/job/memory.current", "8000\n");
    write("sys/fs/cgroup/job/memory.stat", "anon 7500\ninactive_file 300\nactive_file 200\n");
    EXPECT_EQ(availableMemory(root), 1500);

    write("proc/self/cgroup", "5:cpu:/\n4:memory:/not/mounted/here\n");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4000\n");
    write("sys/fs/cgroup/memory/memory.usage_in_bytes", "3000\n");
    EXPECT_EQ(availableMemory(root), 1000);
    std::filesystem::remove_all(root);
}

TEST(Conventions, RoundTrip) {
    const Affine matrix{{0.75, 0.25, -10, -0.3, 0.8, 4.5}};
    for (const auto& [convention, name] : Names<Convention>::all) {
        const Affine written = fromOutputToSource(matrix, convention, {64, 48}, {31, 17});
        EXPECT_THAT(toOutputToSource(written, convention, {64, 48}, {31, 17}).m,
                    Pointwise(DoubleNear(1e-12), matrix.m))
            << name;
    }
}

TEST(Conventions, RefuseWhatCannotBeInverted) {
    const auto reading = [](const Affine& matrix, Convention convention) {
        return refusal([&] { toOutputToSource(matrix, convention, {4, 4}, {4, 4}); });
    };
    EXPECT_THAT(reading({{1, 2, 0, 2, 4, 0}}, Convention::Forward), HasSubstr("singular"));
    EXPECT_THAT(reading({{0.1, 0.3, 0, 0.7, 2.1, 0}}, Convention::Forward), HasSubstr("singular"));
    EXPECT_THAT(reading({{1, 0, NAN, 0, 1, 0}}, Convention::Inverse), HasSubstr("not finite"));
    EXPECT_EQ(reading({{1, 2, 0, 2, 4, 0}}, Convention::Inverse), "");
    EXPECT_EQ(reading(Affine::scaling(1e-9, 1e-9), Convention::Forward), "");
}

TEST(Names, AcceptAliasesAndListTheChoices) {
    EXPECT_EQ(parseName<Interpolation>("cubic", "mode"), Interpolation::Bicubic);
    EXPECT_EQ(parseWarpPadding("replicate", Convention::Forward), WarpPadding::Border);
    EXPECT_EQ(parseWarpPadding("reflection", Convention::Theta), WarpPadding::Reflect);
    EXPECT_EQ(parseWarpPadding("reflection", Convention::ThetaAligned), WarpPadding::Reflect101);
    EXPECT_THAT(refusal([] { parseName<TileOrder>("zigzag", "order"); }),
                HasSubstr("order: \"zigzag\" is not one of rows, columns"));
}

TEST(Validation, NamesTheFieldAndTheCause) {
    const Tensor source(PixelType::U8, {2, 3, 4, 4}, Packing::Planar);
    const auto check = [&](const Operation& operation) {
        return refusal([&] { validate(source.view(), operation); });
    };
    EXPECT_THAT(check(Warp{.outputToSource = {}, .outputSize = {0, 4}}), HasSubstr("size: both"));
    EXPECT_THAT(check(Warp{.outputToSource = {}, .outputSize = {4, 4}, .fill = {1, 2}}),
                HasSubstr("fill: 2 values were given for 3 channels"));
    EXPECT_THAT(check(Warp{.outputToSource = {}, .outputSize = {4, 4}, .fill = {256}}),
                HasSubstr("fill: 256 does not fit uint8"));
    EXPECT_THAT(check(Warp{Affine::scaling(1e308, 1), {4, 4}}), HasSubstr("matrix:"));
    const Tensor triples(PixelType::F32, {2, 3, 4, 4}, Packing::Interleaved);
    EXPECT_THAT(check(GridSample{triples.view(), {}}),
                HasSubstr("grid: it must hold float32 pairs"));
    const Tensor three(PixelType::F32, {3, 2, 4, 4}, Packing::Interleaved);
    EXPECT_THAT(check(GridSample{three.view(), {}}),
                HasSubstr("its batch is 3 but the source's is 2"));
    EXPECT_THAT(check(TileBatch{planSlices({5, 5}, {{2, 2}})}), HasSubstr("the plan is for"));
}

TEST(Validation, KeepsTheRegionInsideTheResult) {
    const Tensor source(PixelType::U8, {1, 1, 4, 4}, Packing::Planar);
    const Tensor output(PixelType::U8, {1, 1, 2, 2}, Packing::Planar);
    const auto check = [&](const Region& region) {
        return refusal([&] { validate(source.view(), Warp{{}, {4, 4}}, region, output.view()); });
    };
    EXPECT_EQ(check({0, 0, 2, 2, 3}), "");
    EXPECT_THAT(check({1, 0, 2, 2, 3}), HasSubstr("region:"));
    EXPECT_THAT(check({0, 0, 2, 2, 0}), HasSubstr("region:"));
    EXPECT_THAT(check({0, 0, 3, 2, 1}), HasSubstr("output: it must be uint8 1x1x2x3"));
}

TEST(Tensors, RefuseASizeThatCannotFitInMemory) {
    EXPECT_THAT(refusal([] {
                    return Tensor(PixelType::F32, {1, 3, 5'000'000, 5'000'000}, Packing::Planar);
                }),
                HasSubstr("size: 5000000x5000000 pixels need 300 TB of memory"));
}

TEST(Tensors, RangeLeavesOutWhatIsNotFinite) {
    const Tensor tensor = tensorOf(PixelType::F32, {1, 2, 1, 2}, {NAN, -7, HUGE_VAL, 3});
    EXPECT_EQ(finiteRange(tensor.view()), (ValueRange{-7, 3}));
    EXPECT_EQ(finiteRange(tensorOf(PixelType::F32, {1, 1, 1, 1}, {NAN}).view()), ValueRange{});
}

TEST(ParallelFor, VisitsEachIndexOnceAndRethrows) {
    std::vector<std::atomic<int>> visits(1003);
    parallelFor(1003, 7, [&](Index begin, Index end) {
        for (Index i = begin; i < end; ++i)
            ++visits[i];
    });
    for (const auto& count : visits)
        ASSERT_EQ(count, 1);
    EXPECT_EQ(refusal([] { parallelFor(99, 1, [](Index, Index) { refuse("a", "b"); }); }), "a: b");
}

TEST(ParallelFor, TakesItsHelpersFromAnOlderLoop) {
    using namespace std::chrono_literals;
    if (cpuThreadCount() < 2)
        GTEST_SKIP() << "one core has no helper";
    const auto reaches = [](const std::atomic<int>& count, int wanted) {
        for (int waited = 0; count < wanted && waited < 5000; ++waited)
            std::this_thread::sleep_for(1ms);
        return count >= wanted;
    };
    std::atomic<int> inOlder{0};
    std::atomic<int> inNewer{0};
    std::atomic<bool> isOver{false};
    const std::jthread older([&] {
        parallelFor(Index{20'000} * cpuThreadCount(), 1, [&](Index, Index) {
            ++inOlder;
            std::this_thread::sleep_for(isOver ? 0ms : 1ms);
            --inOlder;
        });
    });
    EXPECT_TRUE(reaches(inOlder, cpuThreadCount()));
    parallelFor(2, 1, [&](Index, Index) {
        ++inNewer;
        EXPECT_TRUE(reaches(inNewer, 2));
    });
    isOver = true;
}

} // namespace
} // namespace warplens::test
