#include "tests/gpu/cases.h"
#include "tests/gpu/runners.h"
#include "tests/support/fixture.h"

#include <gmock/gmock.h>

#include <set>

namespace warplens::test {
namespace {

using testing::HasSubstr;

Values boxesOf(const SlicePlan& plan) {
    Values corners;
    for (Index tile = 0; tile < plan.count(); ++tile) {
        const Box box = plan.box(tile);
        for (const Index value : {box.x0, box.y0, box.x1, box.y1})
            corners.push_back(static_cast<double>(value));
    }
    return corners;
}

std::vector<Index> starts(Index length, Index tile, double overlap) {
    const AxisPlan axis = planSlices({length, 1}, {{tile, 1}, overlap, 0}).x;
    std::vector<Index> all;
    for (Index i = 0; i < axis.count; ++i)
        all.push_back(axis.start(i));
    return all;
}

TEST(SlicePlan, PlacesIntervals) {
    EXPECT_THAT(starts(1920, 640, 0.2), testing::ElementsAre(0, 512, 1024, 1280));
    EXPECT_THAT(starts(922, 512, 0.2), testing::ElementsAre(0, 410));
    EXPECT_THAT(starts(300, 100, 0.29), testing::ElementsAre(0, 72, 144, 200));
    EXPECT_THAT(starts(400, 512, 0.2), testing::ElementsAre(0));
}

TEST(SlicePlan, ChoosesAutomatically) {
    struct Row {
        Size image;
        Size tile;
        Index count;
    };
    for (const auto& [image, tile, count] :
         {Row{{1024, 512}, {1024, 512}, 1}, Row{{1025, 512}, {512, 512}, 6},
          Row{{1920, 1080}, {960, 1080}, 6}, Row{{3840, 2160}, {960, 1080}, 18},
          Row{{4096, 4096}, {2048, 2048}, 9}, Row{{4097, 4096}, {512, 1024}, 78}}) {
        const SlicePlan plan = planSlices(image, automaticTileParameters(image));
        EXPECT_EQ(plan.tileSize(), tile) << image;
        EXPECT_EQ(plan.count(), count) << image;
    }
}

TEST(SlicePlan, AgreesWithSahi) {
    const Fixture peer("sahi.txt");
    const auto sizeAt = [](const Values& values, int at) {
        return Size{static_cast<Index>(values[at]), static_cast<Index>(values[at + 1])};
    };
    for (int i = 0; i < 40; ++i) {
        const Values& given = peer.values(concat("manual/", i));
        EXPECT_EQ(boxesOf(planSlices(sizeAt(given, 0), {sizeAt(given, 2), given[4], given[5]})),
                  peer.values(concat("manual/", i, "/boxes")));
    }
    for (int i = 0; i < 10; ++i) {
        const Size image = sizeAt(peer.values(concat("automatic/", i)), 0);
        EXPECT_EQ(boxesOf(planSlices(image, automaticTileParameters(image))),
                  peer.values(concat("automatic/", i, "/boxes")));
    }
}

TEST(SlicePlan, NumbersColumnByColumnOnRequest) {
    EXPECT_EQ(boxesOf(planSlices({4, 4}, {{2, 2}, 0, 0}, TileOrder::Columns)),
              Values({0, 0, 2, 2, 0, 2, 2, 4, 2, 0, 4, 2, 2, 2, 4, 4}));
}

TEST(SlicePlan, CoversEveryPixelAndRepeatsNoTile) {
    Dice dice(3);
    for (int trial = 0; trial < 300; ++trial) {
        const Size image{dice.between(1, 40), dice.between(1, 40)};
        const TileParameters parameters{
            {dice.between(1, 45), dice.between(1, 45)}, dice.real(0, 0.999), dice.real(0, 0.999)};
        const SlicePlan plan =
            planSlices(image, parameters, dice.oneOf({TileOrder::Rows, TileOrder::Columns}));
        std::vector<Index> covered(image.width * image.height);
        std::set<std::pair<Index, Index>> origins;
        for (Index tile = 0; tile < plan.count(); ++tile) {
            const Box box = plan.box(tile);
            ASSERT_TRUE(origins.emplace(box.x0, box.y0).second);
            ASSERT_TRUE(image.contains({box.x0, box.y0}) &&
                        image.contains({box.x1 - 1, box.y1 - 1}));
            ASSERT_EQ(plan.tileAt(plan.cell(tile)), tile);
            for (Index y = box.y0; y < box.y1; ++y) {
                for (Index x = box.x0; x < box.x1; ++x)
                    ++covered[y * image.width + x];
            }
        }
        ASSERT_THAT(covered, testing::Each(testing::Ge(1)));
        for (Index i = 0; i < std::ssize(covered); ++i)
            ASSERT_EQ(plan.x.coverage(i % image.width) * plan.y.coverage(i / image.width),
                      covered[i]);
    }
}

TEST(SlicePlan, RefusesBadParameters) {
    for (const double overlap : {1.0, 1.5, -0.1, std::nan("")})
        EXPECT_THAT(refusal([&] {
                        planSlices({99, 99}, {{10, 10}, 0.2, overlap});
                    }),
                    HasSubstr("overlap: it must be at least 0 and less than 1"));
    EXPECT_THAT(refusal([] { planSlices({99, 99}, {{0, 10}}); }), HasSubstr("tile: both sides"));
    EXPECT_THAT(refusal([] { planSlices({99999, 99999}, {{1, 1}}); }), HasSubstr("the limit is"));
}

using Slicing = EveryBackend;

TEST_P(Slicing, CutsTheTilesThatSahiCuts) {
    const Fixture peer("sahi.txt");
    const Tensor image = peer.tensor("image", PixelType::U8);
    const TileBatch batch{planSlices(image.size(), {{8, 6}, 0.3, 0.2})};
    EXPECT_TRUE(sameValues(run(image, batch).view(), peer.tensor("tiles", PixelType::U8).view()));
}

TEST_P(Slicing, PadsALargeTileWith114) {
    const Tensor image = tensorOf(PixelType::U8, {1, 1, 1, 2}, {1, 2});
    const TileBatch batch{planSlices(image.size(), {{3, 2}}, TileOrder::Rows, true)};
    EXPECT_EQ(valuesOf(run(image, batch).view()), Values({1, 2, 114, 114, 114, 114}));
}

TEST_P(Slicing, PutsTheTileAxisBeforeTheBatch) {
    const Tensor images = tensorOf(PixelType::U16, {2, 1, 1, 2}, {1, 2, 301, 302});
    const SlicePlan plan = planSlices(images.size(), {{1, 1}});
    EXPECT_EQ(valuesOf(run(images, TileBatch{plan}).view()), Values({1, 301, 2, 302}));
}

TEST_P(Slicing, LaysTheSheetOutByCell) {
    const Tensor image = tensorOf(PixelType::F32, {1, 1, 2, 3}, {1, 2, 3, 4, 5, 6});
    const SlicePlan plan = planSlices(image.size(), {{2, 1}, 0.5, 0}, TileOrder::Columns);
    EXPECT_EQ(valuesOf(run(image, TileSheet{plan}).view()), Values({1, 2, 2, 3, 4, 5, 5, 6}));
}

TEST_P(Slicing, CutsMoreTilesThanALaunchHasLayers) {
    const Tensor image = Dice(4).noise(PixelType::U8, {1, 1, 257, 256}, Packing::Planar);
    EXPECT_EQ(valuesOf(run(image, TileBatch{planSlices(image.size(), {{1, 1}})}).view()),
              valuesOf(image.view()));
}

WARPLENS_ON_EVERY_BACKEND(Slicing);

} // namespace
} // namespace warplens::test
