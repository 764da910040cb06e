#include "app/audit/cases.h"

#include "app/audit/pictures.h"
#include "app/binding/buffers.h"

namespace warplens::audit {
namespace {

using Purpose = Case::Purpose;

struct Sizes {
    Size source;
    Size output;
};

/// Tiny and odd, wide and tall, enlarging and shrinking, and then whole ratios.
constexpr std::array kSizes = std::to_array<Sizes>({{{2, 2}, {5, 3}},
                                                    {{3, 5}, {2, 2}},
                                                    {{7, 4}, {9, 11}},
                                                    {{13, 9}, {7, 5}},
                                                    {{23, 41}, {64, 64}},
                                                    {{37, 23}, {75, 61}},
                                                    {{48, 40}, {48, 40}},
                                                    {{67, 113}, {45, 53}},
                                                    {{131, 75}, {53, 45}},
                                                    {{128, 96}, {64, 48}},
                                                    {{40, 24}, {80, 48}}});
/// The output needs more blocks across than down, so that a launch with x and y swapped shows.
constexpr Sizes kTrialSizes{{70, 42}, {54, 30}};
constexpr Sizes kOddSizes{{53, 35}, {43, 37}};
constexpr Sizes kLargerOddSizes{{333, 271}, {43, 37}};
/// A slicer's tile stands for the output: an image that is smaller, one that fits, and one that
/// does not.
constexpr std::array kSlicingSizes = std::to_array<Sizes>({{{3, 2}, {5, 4}},
                                                           {{7, 5}, {4, 3}},
                                                           {{21, 50}, {32, 24}},
                                                           {{32, 24}, {32, 24}},
                                                           {{50, 19}, {32, 24}},
                                                           {{48, 64}, {24, 32}},
                                                           {{67, 113}, {35, 27}},
                                                           {{131, 75}, {40, 40}}});

bool movesPixels(const Stage& stage) {
    return !stage.as<stage::Yuv>() && !stage.as<stage::Channels>() &&
           !stage.as<stage::Normalize>() && !stage.as<stage::Cast>();
}

/// Output → source: it turns and shifts, and reaches past every edge.
Homography crossingMatrix(const Sizes& sizes, bool isPerspective) {
    const auto ratio = [](Index a, Index b) {
        return static_cast<double>(a) / static_cast<double>(b);
    };
    const Point from = centreOf(sizes.output);
    const Point to = centreOf(sizes.source);
    const Affine spread = Affine::scaling(1.13 * ratio(sizes.source.width, sizes.output.width),
                                          1.09 * ratio(sizes.source.height, sizes.output.height));
    const Homography tilt =
        Homography::of({}, {isPerspective ? 0.21 * ratio(1, sizes.output.width) : 0,
                            isPerspective ? -0.17 * ratio(1, sizes.output.height) : 0, 1});
    Homography whole = Homography::of(Affine::translation(to.x + 0.37, to.y - 0.21) * spread *
                                      Affine::rotation(13)) *
                       tilt * Homography::of(Affine::translation(-from.x, -from.y));
    for (double& number : whole.m)
        number /= whole.m.back();
    return whole;
}

void setMatrix(stage::Warp& warp, const Homography& outputToSource, Size source) {
    const Convention convention = std::exchange(warp.convention, Convention::Inverse);
    warp.setNumbers(std::span(outputToSource.m).first(outputToSource.isAffine() ? 6 : 9));
    warp.convertTo(convention, source);
}

/// Libraries round a letterbox's size at an exact half in different ways, and in different types.
bool roundsAHalf(Size source, Size output) {
    const double ratio =
        std::min(static_cast<double>(output.width) / static_cast<double>(source.width),
                 static_cast<double>(output.height) / static_cast<double>(source.height));
    const auto isNearHalf = [&](Index length) {
        return std::abs(std::fmod(static_cast<double>(length) * ratio, 1) - 0.5) < 0.01;
    };
    return isNearHalf(source.width) || isNearHalf(source.height);
}

class CaseMaker {
public:
    CaseMaker(const Task& own, const Freedom& freedom)
        : m_own(own), m_freedom(freedom), m_kind(SourceKind::of(own)) {
        const Pipeline& stages = own.meant();
        m_hasOneMove = std::count_if(stages.begin(), stages.end(), movesPixels) == 1;
        // Where the pipeline keeps the size, the code's one size is the source's too.
        const auto keepsSize = [](const Stage& one) {
            return !movesPixels(one) || one.as<stage::Flip>() || one.as<stage::Turn>();
        };
        m_freedom.sourceSize =
            freedom.sourceSize ||
            (freedom.outputSize && std::all_of(stages.begin(), stages.end(), keepsSize));
    }

    [[nodiscard]] bool variesSource() const { return m_freedom.sourceSize; }

    [[nodiscard]] bool variesOutput() const { return m_freedom.outputSize && m_hasOneMove; }

    /// Nothing where the pipeline cannot work on that size.
    [[nodiscard]] std::optional<Task> taskAt(Sizes sizes, Index items = 1,
                                             Contrast contrast = Contrast::Usual,
                                             bool padsRows = false) const {
        sizes.output = !variesOutput()          ? m_own.outputShape().size()
                       : m_freedom.isSquareOnly ? Size{sizes.output.width, sizes.output.width}
                                                : sizes.output;
        const Index multiple = m_kind.yuv ? 2 : 1;
        sizes.source = {ceilDiv(sizes.source.width, multiple) * multiple,
                        ceilDiv(sizes.source.height, multiple) * multiple};
        for (int tries = 0; tries < 4 && firstOn<stage::Letterbox>(m_own.meant()) &&
                            roundsAHalf(sizes.source, sizes.output);
             ++tries)
            (tries % 2 == 0 ? sizes.source.width : sizes.source.height) += multiple;
        if (!m_freedom.sourceSize)
            sizes.source = m_own.pictureSize();
        try {
            const Task task(makePicture(m_kind, sizes.source, items, contrast),
                            stagesAt(sizes, items), padsRows);
            // Whoever crops within their frames has not promised what lies beyond them.
            const bool crops =
                firstOn<stage::Crop>(task.meant()) || firstOn<stage::CenterCrop>(task.meant());
            if (!crops || task.outline().fill.empty() || !m_own.outline().fill.empty())
                return task;
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::Input)
                throw;
        }
        return std::nullopt;
    }

    /// For nearest, at a size or with a matrix or a grid that puts samples exactly between pixels.
    [[nodiscard]] std::optional<Task> tiedTask() const {
        if (!m_hasOneMove || !m_freedom.sourceSize || !m_own.outline().picksNearest())
            return std::nullopt;
        Pipeline stages = m_own.meant();
        Size source{32, 16};
        if (auto* sample = firstOn<stage::Sample>(stages);
            sample && m_freedom.grid && m_freedom.outputSize) {
            source = sample->options.alignCorners ? Size{33, 17} : source;
            *sample = withTiedGrid(*sample, source);
        } else if (auto* warp = firstOn<stage::Warp>(stages); warp && m_freedom.matrix) {
            warp->size = variesOutput() ? Size{36, 36} : m_own.outputShape().size();
            setMatrix(*warp, Homography::of(Affine::translation(-2.5, -2.5)), source);
        } else {
            return std::nullopt;
        }
        return Task(makePicture(m_kind, source), stages);
    }

private:
    [[nodiscard]] Pipeline stagesAt(const Sizes& sizes, Index items) const {
        Pipeline stages = m_own.meant();
        for (Stage& one : m_hasOneMove ? std::span(stages) : std::span<Stage>{}) {
            const std::optional<Size> output =
                variesOutput() ? std::optional(sizes.output) : std::nullopt;
            if (auto* resize = one.as<stage::Resize>();
                resize && output && !resize->shortSide && !resize->longSide && !resize->scale)
                resize->size.size = output;
            if (auto* letterbox = one.as<stage::Letterbox>();
                letterbox && output && !letterbox->stride)
                letterbox->size.size = output;
            if (auto* slice = one.as<stage::Slice>(); slice && output && slice->tile)
                slice->tile = output;
            if (auto* sample = one.as<stage::Sample>(); sample && m_freedom.grid)
                *sample = withBentGrid(
                    *sample, output.value_or(m_freedom.outputSize ? sizes.output : sizes.source),
                    items);
            if (auto* warp = one.as<stage::Warp>()) {
                warp->size = output ? output : warp->size;
                if (m_freedom.matrix)
                    setMatrix(*warp,
                              crossingMatrix({sizes.source, warp->outputSize(sizes.source)},
                                             warp->isPerspective()),
                              sizes.source);
            }
        }
        return stages;
    }

    const Task& m_own;
    Freedom m_freedom;
    SourceKind m_kind;
    bool m_hasOneMove;
};

} // namespace

Freedom freedomOf(const binding::Binding& binding) {
    const auto has = [&](std::initializer_list<std::string_view> words) {
        return binding::mentions(binding, words);
    };
    binding::Binding parameters = binding;
    std::erase_if(parameters, [](const auto& bound) { return bound.first.starts_with('@'); });
    const auto takes = [&](std::initializer_list<std::string_view> words) {
        return binding::mentions(parameters, words);
    };
    const bool takesGrid = std::any_of(binding.begin(), binding.end(), [](const auto& bound) {
        return bound.second == "grid" || bound.second == "map_x";
    });
    const bool takesWidth = takes({"output_width", "output_shape", "tile_width", "grid_shape"});
    return {.outputSize = takesWidth,
            .isSquareOnly =
                !takes({"output_height", "output_shape", "tile_height", "grid_shape"}) &&
                takesWidth,
            .matrix = has({"matrix_", "homography_"}),
            .grid = takesGrid,
            .pitch = binding::takesSourcePitch(binding) || binding::takesOutputPitch(binding),
            .batch = takes({"batch", "source_shape"}) ||
                     std::any_of(parameters.begin(), parameters.end(),
                                 [](const auto& bound) { return bound.second == "output_items"; }),
            .channels = takes({"channels", "source_shape"}),
            .mode = has({"nearest:", "bilinear:", "mode_name"}),
            .padding = has({"constant:", "border:", "padding_name"}),
            .alignCorners = has({"align_corners"})};
}

Task trialFor(const Task& own, const Freedom& freedom) {
    const CaseMaker maker(own, freedom);
    // With tiles of the code's own size, the source has to hold several.
    const Size tile = own.outputShape().size();
    const Sizes sizes = !own.tiles() ? kTrialSizes
                        : maker.variesOutput()
                            ? Sizes{{94, 38}, {38, 14}}
                            : Sizes{{tile.width * 5 / 2, tile.height * 3 / 2}, tile};
    const std::optional<Task> small = maker.taskAt(sizes);
    return small ? *small : maker.taskAt(kLargerOddSizes).value_or(own);
}

std::vector<Case> casesFor(const Task& own, const Freedom& freedom, bool includesOwn) {
    const CaseMaker maker(own, freedom);
    std::vector<Case> cases;
    const auto add = [&](const std::optional<Task>& task, Purpose purpose = Purpose::Plain) {
        // A resize has its ties at whole ratios, and a warp or a grid that is built in has its own.
        const bool choosesSamples = freedom.matrix || freedom.grid;
        if (task)
            cases.push_back(
                {*task, purpose == Purpose::Plain && !choosesSamples ? Purpose::Ties : purpose});
    };
    if (maker.variesSource() || maker.variesOutput()) {
        for (const Sizes& sizes : own.tiles() ? std::span<const Sizes>(kSlicingSizes) : kSizes)
            add(maker.taskAt(sizes));
    }
    const Sizes odd = own.tiles()               ? Sizes{{53, 35}, {21, 19}}
                      : maker.taskAt(kOddSizes) ? kOddSizes
                                                : kLargerOddSizes;
    add(maker.taskAt(odd, 1, Contrast::Harsh));
    add(maker.tiedTask(), Purpose::Ties);
    if (freedom.pitch)
        add(maker.taskAt(odd, 1, Contrast::Usual, true), Purpose::Pitch);
    if (freedom.batch && !own.tiles())
        add(maker.taskAt(odd, 3), Purpose::Batch);
    // The output's own size, from a photograph's size and from a camera's.
    Freedom fixed = freedom;
    fixed.sourceSize = maker.variesSource();
    fixed.outputSize = false;
    if (fixed.sourceSize && !freedom.grid) {
        add(CaseMaker(own, fixed).taskAt({{375, 500}, {}}));
        add(CaseMaker(own, fixed).taskAt({{1920, 1080}, {}}));
    }
    if (includesOwn || cases.empty())
        add(own);
    std::stable_sort(cases.begin(), cases.end(), [](const Case& a, const Case& b) {
        return a.task.pictureSize().area() < b.task.pictureSize().area();
    });
    return cases;
}

bool variesSource(const Task& own, const Freedom& freedom) {
    return CaseMaker(own, freedom).variesSource();
}

std::optional<Task> nudged(const Task& task, Point by) {
    Pipeline stages = task.meant();
    if (std::count_if(stages.begin(), stages.end(), movesPixels) != 1)
        return std::nullopt;
    const Size source = task.pictureSize();
    if (auto* warp = firstOn<stage::Warp>(stages)) {
        setMatrix(*warp,
                  Homography::of(Affine::translation(by.x, by.y)) *
                      warp->wholeOutputToSource(source),
                  source);
    } else if (auto* sample = firstOn<stage::Sample>(stages)) {
        Tensor points = Tensor::copyOf(task.gridPoints().view(), Packing::Interleaved);
        for (Index i = 0; i < points.shape().values(); ++i)
            points.mutableView().values<float>()[i] +=
                static_cast<float>(i % 2 == 0 ? 2 * by.x / static_cast<double>(source.width)
                                              : 2 * by.y / static_cast<double>(source.height));
        *sample = withPoints(*sample, points);
    } else {
        return std::nullopt;
    }
    return Task(task.source(), stages);
}

Task itemOf(const Task& task, Index item) {
    Pipeline stages = task.meant();
    if (auto* sample = firstOn<stage::Sample>(stages))
        *sample = withPoints(*sample, task.gridPoints().item(item));
    Image one = *task.source();
    one.pixels = one.pixels.item(item);
    return {std::make_shared<const Image>(one), stages};
}

} // namespace warplens::audit
