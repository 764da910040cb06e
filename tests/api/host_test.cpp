#include <warplens/warplens.hpp>

#include <gmock/gmock.h>

#include <thread>

namespace warplens {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::array<std::uint8_t, 4> kRow{10, 20, 30, 40};

TEST(Library, GridSamplerCudaTakesHostPointersWithOrWithoutAGpu) {
    const std::array<float, 18> input{0,   1,   2,   10,  11,  12,  20,  21,  22,
                                      100, 101, 102, 110, 111, 112, 120, 121, 122};
    const std::array<float, 8> corners{-1, -1, 1, -1, -1, 1, 1, 1};
    std::array<float, 8> output{};
    grid_sampler_cuda(input.data(), corners.data(), output.data(), 1, 2, 3, 3, 2, 2, 0, 0, 0,
                      nullptr);
    EXPECT_THAT(output, ElementsAre(0, 0.5, 5, 5.5, 25, 25.5, 30, 30.5));
    EXPECT_STREQ(warplens_last_error(), "");

    grid_sampler_cuda(input.data(), corners.data(), output.data(), 1, 2, 3, 3, 2, 2, 3, 0, 0,
                      nullptr);
    EXPECT_STREQ(warplens_last_error(), "mode: it must be from 0 to 2, not 3");
    EXPECT_EQ(output[7], 30.5);
}

TEST(Library, EachNumberMeansWhatItsNameSays) {
    const auto warped = [](const Warp& warp) {
        std::array<std::uint8_t, 4> output{};
        warpAffine(planar(kRow.data(), 1, 1, 1, 4), warp, planar(output.data(), 1, 1, 1, 4));
        return output;
    };
    const std::array<double, 6> right{1, 0, 2, 0, 1, 0};
    const auto padded = [&](Padding padding) {
        return warped({right, Convention::Forward, Mode::Nearest, padding, {7}});
    };
    EXPECT_THAT(padded(Padding::Constant), ElementsAre(7, 7, 10, 20));
    EXPECT_THAT(padded(Padding::Border), ElementsAre(10, 10, 10, 20));
    EXPECT_THAT(padded(Padding::Reflect), ElementsAre(20, 10, 10, 20));
    EXPECT_THAT(padded(Padding::Reflect101), ElementsAre(30, 20, 10, 20));
    EXPECT_THAT(padded(Padding::Wrap), ElementsAre(30, 40, 10, 20));
    EXPECT_THAT(warped({right, Convention::Inverse}), ElementsAre(30, 40, 0, 0));
    EXPECT_THAT(warped({{1, 0, 0.5, 0, 1, 0}, Convention::Theta}), ElementsAre(20, 30, 40, 0));
    EXPECT_THAT(warped({{1, 0, 2, 0, 1, 0}, Convention::ThetaAligned}), ElementsAre(40, 0, 0, 0));
    EXPECT_THAT(warped({{1, 0, 0.5, 0, 1, 0},
                        Convention::Inverse,
                        Mode::Bicubic,
                        Padding::Constant,
                        {100},
                        Arithmetic::OpenCv4}),
                ElementsAre(6, 25, 30, 71));

    const std::array<float, 4> row{10, 20, 30, 40};
    const std::array<float, 2> point{-1, 0};
    for (const auto& [padding, expected] : {std::pair(GridPadding::Zeros, 4.0625F),
                                            {GridPadding::Border, 9.0625F},
                                            {GridPadding::Reflection, 8.125F}}) {
        float value = 0;
        gridSample(planar(row.data(), 1, 1, 1, 4), interleaved(point.data(), 1, 1, 1, 2),
                   {Mode::Bicubic, padding}, planar(&value, 1, 1, 1, 1));
        EXPECT_FLOAT_EQ(value, expected);
    }
}

TEST(Library, ARowPitchIsFollowedAndItsGapsAreLeftAlone) {
    const std::array<std::uint16_t, 6> source{1, 2, 99, 3, 4, 99};
    std::array<std::uint16_t, 8> output{7, 7, 7, 7, 7, 7, 7, 7};
    warpAffine(interleaved(source.data(), 1, 2, 2, 1, 6), {{0, 1, 0, 1, 0, 0}},
               interleaved(output.data(), 1, 2, 2, 1, 8));
    EXPECT_THAT(output, ElementsAre(1, 3, 7, 7, 2, 4, 7, 7));
}

TEST(Library, ThePlanTheSliceAndTheSlicerAgree) {
    const Slicing slicing{3, 2, 0.5};
    const Plan plan = planSlices(4, 1, slicing);
    using Box = std::array<std::int64_t, 4>;
    EXPECT_THAT(plan.boxes, ElementsAre(Box{0, 0, 3, 1}, Box{1, 0, 4, 1}));
    std::vector<std::uint8_t> tiles(12);
    const Tensor frame = planar(kRow.data(), 1, 1, 1, 4);
    slice(frame, slicing, planar(tiles.data(), 2, 1, plan.tileHeight, plan.tileWidth));
    EXPECT_THAT(tiles, ElementsAre(10, 20, 30, 114, 114, 114, 20, 30, 40, 114, 114, 114));

    Slicer slicer(slicing, Backend::Reference);
    const Tiles cut = slicer(frame);
    const auto* values = static_cast<const std::uint8_t*>(cut.tiles.data);
    EXPECT_EQ(std::vector(values, values + 12), tiles);
    EXPECT_THAT(std::vector(cut.origins, cut.origins + 4), ElementsAre(0, 0, 1, 0));
    EXPECT_FALSE(cut.is_on_device);
    EXPECT_THAT(std::vector(cut.host_origins, cut.host_origins + 4), ElementsAre(0, 0, 1, 0));
    EXPECT_THROW(slicer(planar(values, 1, 1, 1, 4)), Error);
    EXPECT_THROW(planSlices(3840, 2160, {0, 0, 0.5}), Error);
    EXPECT_EQ(planSlices(20, 20, {10, 10}).boxes.at(1), (Box{8, 0, 18, 10}));
    Slicing assigned{10, 10};
    assigned.overlapX = 0.5;
    EXPECT_EQ(planSlices(10, 20, assigned).boxes.at(1), (Box{0, 5, 10, 15}));
    // SAHI's rule for 4K: a quarter by a half, at overlap 0.4.
    EXPECT_EQ(planSlices(3840, 2160, {}).boxes.at(1), (Box{576, 0, 1536, 1080}));
}

TEST(Library, BadInputIsAStatusAndAMessageOfThisThreadAlone) {
    std::array<float, 8> values{};
    const warplens_tensor source = planar(values.data(), 1, 1, 2, 2);
    const warplens_tensor output = planar(values.data() + 4, 1, 1, 2, 2);
    const warplens_warp identity{{1, 0, 0, 0, 1, 0}, 0, 0, 0, 0, nullptr, 0};
    const auto complaint = [&](const warplens_tensor& from, const warplens_warp* warp,
                               const warplens_tensor& to) -> std::string {
        EXPECT_EQ(warplens_warp_affine(&from, warp, &to, WARPLENS_AUTO, nullptr),
                  WARPLENS_BAD_INPUT);
        return warplens_last_error();
    };
    const warplens_warp singular{};
    EXPECT_THAT(complaint(source, &singular, output), HasSubstr("matrix"));
    EXPECT_EQ(complaint(source, nullptr, output), "warp: it is null");
    EXPECT_THAT(complaint(source, &identity, source), HasSubstr("overlaps an input"));
    EXPECT_THAT(complaint(source, &identity, interleaved(values.data() + 4, 1, 2, 2, 1, 4)),
                HasSubstr("several values in one place"));
    EXPECT_THAT(complaint(interleaved(values.data(), 1, 1, 2, 1, 9), &identity, output),
                HasSubstr("source: its stride of 9 bytes"));
    EXPECT_EQ(complaint(interleaved(values.data(), 1, 2, 8, 1, 8), &identity, output),
              "source: its row pitch of 8 bytes is less than a row's 32");
    EXPECT_THAT(complaint(planar(values.data(), INT64_MAX, 9, 2, 2), &identity, output),
                HasSubstr("larger than any memory"));
    std::thread([] { EXPECT_STREQ(warplens_last_error(), ""); }).join();
    EXPECT_THROW(Slicer({8, 8, 1}), Error);
}

TEST(Library, CudaWithoutAGpuIsADeviceFailure) {
    if (hasGpu())
        GTEST_SKIP() << "there is a GPU";
    const warplens_slicing slicing{};
    warplens_slicer* slicer = nullptr;
    EXPECT_EQ(warplens_slicer_create(&slicing, WARPLENS_CUDA, &slicer), WARPLENS_DEVICE_FAILURE);
    EXPECT_EQ(slicer, nullptr);
}

} // namespace
} // namespace warplens
