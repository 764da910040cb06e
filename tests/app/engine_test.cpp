#include "app/engine/engine.h"
#include "app/engine/timing_survey.h"
#include "app/export/export.h"
#include "tests/support/fake_gpu.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>

#include <set>

namespace warplens::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

PreviewRequest requestFor(const Document& document, Index step = 1) {
    auto comparison = std::make_shared<const Comparison>(document);
    const auto whole = [&](Size size) {
        return Region{0, 0, ceilDiv(size.width, step), ceilDiv(size.height, step), step};
    };
    const Region output = whole(comparison->job().outputShape().size());
    return {comparison,
            std::make_shared<const Job>(document.source.image, Pipeline{}),
            0,
            {},
            whole(document.source.image->pixels.size()),
            output,
            output};
}

Results finalResults(const Engine& engine) {
    while (!engine.idle())
        std::this_thread::sleep_for(2ms);
    return engine.results();
}

Document flatDocument(Size size) {
    return documentOn(
        tensorOf(PixelType::U8, Shape{1, 1}.withSize(size), Values(size.width * size.height, 100)));
}

class Engines : public testing::Test {
protected:
    FakeGpu gpu;
    Backends backends{gpu.factory()};
    Engine engine{backends, [] {}};
};

TEST_F(Engines, TheSweepFindsAPixelThatThePreviewMisses) {
    gpu.wrongPixel = Pixel{1203, 1001};
    engine.request(requestFor(flatDocument({1500, 1100}), 10));
    const Results results = finalResults(engine);
    const DiffPreview& diff = *results.diff;
    EXPECT_FALSE(diff.sampled);
    EXPECT_EQ(diff.verdict.statistics.pixels(), 1500 * 1100);
    EXPECT_EQ(diff.verdict.statistics.mismatches(), 1);
    EXPECT_EQ(diff.verdict.statistics.maxError, 40);
    EXPECT_EQ(diff.verdict.statistics.worst.pixel, *gpu.wrongPixel);
    const auto& colours = diff.heatmap.colours;
    EXPECT_EQ(std::count(colours.begin(), colours.end(), rgb(0, 0, 0)), 150 * 110 - 1);
    EXPECT_EQ(colours[100 * 150 + 120], heatColour(1, HeatmapMode::Absolute));
    EXPECT_EQ(gpu.runsOnAnotherThread, 0);
}

TEST_F(Engines, KeepTheSweepWhileNoPixelCanChange) {
    Document document = documentOn(tensorOf(PixelType::F32, {1, 1, 2, 2}, {1, 2, 3, 4}));
    stageOf<stage::Warp>(document).fill = {NAN};
    engine.request(requestFor(document));
    const auto first = finalResults(engine).sweep;
    document.detections.minScore = 0.5;
    document.pointPairs.emplace_back();
    engine.request(requestFor(document));
    EXPECT_EQ(finalResults(engine).sweep, first);
    stageOf<stage::Warp>(document).fill = {0};
    engine.request(requestFor(document));
    EXPECT_NE(finalResults(engine).sweep, first);
}

TEST_F(Engines, AFastDragShowsPicturesAndEndsOnTheLast) {
    gpu.delayMs = 20;
    Document document = flatDocument({32, 32});
    std::set<Revision> shown;
    for (int edit = 1; edit <= 200; ++edit) {
        stageOf<stage::Warp>(document).fill = {static_cast<double>(edit)};
        stageOf<stage::Warp>(document).matrix = Affine::translation(5, 0);
        engine.request(requestFor(document));
        std::this_thread::sleep_for(1ms);
        if (const auto side = engine.results().sides[0])
            shown.insert(side->revision);
    }
    const Results results = finalResults(engine);
    EXPECT_GT(shown.size(), 3);
    EXPECT_LT(gpu.runs, 200);
    EXPECT_EQ(results.diff->revision, 200);
    EXPECT_TRUE(results.diff->verdict.passed());
    for (const auto& side : results.sides)
        EXPECT_EQ(valueAt(side->picture.values.view(), 0, 0, 0, 0), 200);
}

TEST_F(Engines, LookingAroundDoesNotRepeatTheSweep) {
    const Document document = flatDocument({64, 64});
    engine.request(requestFor(document));
    const auto first = finalResults(engine).sweep;
    engine.request(requestFor(document, 2));
    const Results results = finalResults(engine);
    EXPECT_EQ(results.sweep, first);
    EXPECT_EQ(results.sides[0]->picture.region.step, 2);
}

TEST_F(Engines, AfterADeviceFaultTheCpuCarriesOnUnderItsOwnName) {
    Document document = flatDocument({64, 64});
    engine.request(requestFor(document));
    EXPECT_EQ(finalResults(engine).sides[0]->label, "CUDA");
    gpu.faults = true;
    stageOf<stage::Warp>(document).mode = Interpolation::Bicubic;
    engine.request(requestFor(document));
    const Results results = finalResults(engine);
    EXPECT_EQ(results.sides[0]->label, "SIMD");
    EXPECT_EQ(results.sweep->backends[0]->kind(), BackendKind::Cpu);
    EXPECT_EQ(results.failure, "");
    EXPECT_TRUE(results.backends->gpuFailed);
    EXPECT_THAT(results.backends->problems[0], HasSubstr("planted fault"));
}

TEST_F(Engines, CountsAGridsFindings) {
    Document document = flatDocument({8, 4});
    const auto counts = [&](const char* formula) {
        document.pipeline = {{sampleOf({.base = GridBase::Formula, .formulaX = formula})}};
        const GridCounts found =
            sweep(Comparison(document), backends, {.surveyGrid = true}, ignoreProgress).gridCounts;
        return std::array{found.touchingPadding, found.foldedOver, found.notFinite};
    };
    using Counts = std::array<Index, 3>;
    EXPECT_EQ(counts("x"), (Counts{0, 0, 0}));
    EXPECT_EQ(counts("-x"), (Counts{0, 0, 0}));
    EXPECT_EQ(counts("x + 1 / W"), (Counts{4, 0, 0}));
    EXPECT_EQ(counts("col == 3 ? -0.5 : x"), (Counts{0, 4, 0}));
    EXPECT_EQ(counts("col == 0 ? 0 / 0 : x"), (Counts{0, 0, 4}));
}

TEST(Comparisons, RefuseAFileOfAnotherShapeAndAnOutputTooLarge) {
    Document document = flatDocument({8, 4});
    document.sides[1].file = flatDocument({4, 8}).source;
    EXPECT_THAT(refusal([&] { return Comparison(document); }),
                HasSubstr("source.png is 4x8 with 1 channel, but the output is 8x4"));
    stageOf<stage::Warp>(document).size = Size{9'000'000, 9'000'000};
    EXPECT_THAT(refusal([&] { return Comparison(document); }),
                testing::AllOf(HasSubstr("warp"), HasSubstr("9000000x9000000 pixels need 81 TB")));
}

TEST(TimingSurveys, BreakEvenWhereTheGpuStaysAhead) {
    const Timing gpu{.sourceUploadMs = 1, .kernelMs = 1, .downloadMs = 1};
    const TimingSurvey survey{{{32, 4, gpu}, {64, 2, gpu}, {128, 5, gpu}, {256, 9, gpu}}, ""};
    EXPECT_EQ(survey.breakEvenSide(), 128);
}

/// Its real work is done under ThreadSanitizer.
TEST_F(Engines, StayConsistentThroughTenThousandRandomEdits) {
    Dice dice(1);
    const Scratch folder;
    std::vector<InputFile> sources;
    for (const PixelType type : kSampledTypes)
        sources.push_back(
            documentOn(dice.noise(type, {1, 3, dice.between(110, 130), 120}, Packing::Interleaved))
                .source);
    Document document{sources[0]};
    std::array operations{Stage{stage::Warp{}}, Stage{sampleOf({})}, Stage{stage::Slice{}},
                          Stage{stage::Letterbox{{Size{96, 96}}}}};
    Index chosen = 0;
    Lane exportLane;
    std::atomic<int> exported{0};

    for (int edit = 0; edit < 10'000; ++edit) {
        switch (dice.between(0, 7)) {
        case 0: document.source = sources[dice.between(0, 2)]; break;
        case 1: chosen = dice.between(0, 3); break;
        case 2: operations[1] = {sampleOf({choicesOf<GridBase>()[dice.between(0, 7)]})}; break;
        case 3:
            operations[2] = {stage::Slice{Size{dice.between(20, 150), dice.between(20, 150)}}};
            break;
        case 4:
            document.sides[dice.between(0, 1)].backend =
                choicesOf<BackendKind>()[dice.between(0, 2)];
            break;
        case 5:
            engine.probe({Pixel{dice.between(0, 140), dice.between(0, 140)}, {0, 5, 100, 1}});
            break;
        default:
            operations[0] = {
                stage::Warp{turnAboutCentre(dice.real(0, 360), 1, {120, 120}, {120, 120})}};
        }
        document.pipeline = {operations.at(chosen)};
        PreviewRequest request = requestFor(document, dice.between(1, 4));
        request.markGridFindings = dice.flip();
        request.variants.resize(dice.between(0, 1), {.alignCorners = true});
        engine.request(request);
        if (edit % 100 == 0)
            exportLane.post([&, document, path = folder / concat(edit, ".npy")] {
                exportResult(document, backends.nearest(std::nullopt), {path}, ignoreProgress);
                ++exported;
            });
        // Now and then long enough for a sweep to begin, and for the next edit to stop it.
        std::this_thread::sleep_for(
            edit % 500 == 0 ? Engine::kSweepDelay + dice.between(0, 60) * 1ms : 100us);
        const Results results = engine.results();
        ASSERT_EQ(results.failure, "");
        // Pictures of different revisions would differ almost everywhere.
        ASSERT_TRUE(!results.diff || results.diff->verdict.passed());
    }
    const Results results = finalResults(engine);
    while (!exportLane.idle())
        std::this_thread::sleep_for(2ms);
    EXPECT_EQ(results.diff->revision, results.revision);
    EXPECT_FALSE(results.diff->sampled);
    EXPECT_GT(exported, 0);
    EXPECT_EQ(std::ssize(folder.listing()), exported);
    EXPECT_EQ(gpu.runsOnAnotherThread, 0);
}

} // namespace
} // namespace warplens::test
