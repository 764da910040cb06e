#include "gpu/fusion/fuse.h"

#include "gpu/fusion/plain_taps.h"
#include "gpu/reference/pixel_definitions.h"

#include <numeric>

namespace warplens {
namespace {

const Warp* warpIn(const Pass& pass) {
    const auto* operation = std::get_if<Operation>(&pass.work);
    return operation ? std::get_if<Warp>(operation) : nullptr;
}

bool canBeFused(const Pass& pass, Index inputChannels) {
    if (std::max(inputChannels, pass.channels) > kMostFusedChannels)
        return false;
    if (const auto* separable = std::get_if<Separable>(&pass.work))
        return sumsFitIn32Bits(*separable) && tapsAdvance(*separable);
    if (const auto* general = std::get_if<Perspective>(&pass.work))
        return general->samplesAsUsual();
    if (!std::holds_alternative<Operation>(pass.work))
        return true;
    // An affine warp with nothing around it has kernels that are tuned for just that.
    const Warp* warp = warpIn(pass);
    return warp && warp->arithmetic == Arithmetic::Float && (pass.onlyMoves || !pass.standsAlone);
}

bool onlyPicksChannels(const ValueStep& step) {
    return !step.change.hasArithmetic() && step.change.finish.kind == Finish::Kind::None;
}

std::vector<double> afterStep(const ValueStep& step, const std::vector<double>& pixel) {
    std::vector<double> result;
    for (const ChannelRule& rule : step.change.channels) {
        const double mixed =
            reference::mixedValue(step.change, step.inputType, step.inputChannels, rule.from,
                                  [&](Index channel) { return pixel[channel]; });
        result.push_back(
            reference::finishedValue(step.change.finish, reference::ruledValue(rule, mixed)));
    }
    return result;
}

std::optional<ByteTable> tableOf(const FusedPass& pass) {
    const auto mixes = [](const ValueStep& step) { return step.change.mix != ChannelMix::None; };
    if (pass.sampledType != PixelType::U8 || std::ranges::any_of(pass.steps, mixes))
        return std::nullopt;
    ByteTable table{{}, {}, pass.type == PixelType::U8};
    for (int channel = 0; channel < pass.shape.channels; ++channel) {
        std::vector<int> route(pass.steps.size() + 1, channel);
        for (std::size_t i = pass.steps.size(); i-- > 0;)
            route[i] = pass.steps[i].change.channels[route[i + 1]].from;
        table.from.push_back(route.front());
        for (int byte = 0; byte < ByteTable::kEntries; ++byte) {
            double value = byte;
            for (std::size_t i = 0; i < pass.steps.size(); ++i) {
                const ValueChange& change = pass.steps[i].change;
                value = reference::finishedValue(
                    change.finish, reference::ruledValue(change.channels[route[i + 1]], value));
            }
            table.bits.push_back(bitsOf(value, pass.type));
            table.changesNothing = table.changesNothing && value == byte;
        }
    }
    return table;
}

/// Grows one fused pass, until it meets a pass that it cannot take in.
class Group {
public:
    Group(PixelType type, const Shape& input, Loading loading) : m_loading(loading) {
        m_pass.loadedType = m_pass.type = type;
        m_pass.sampledType = sampledTypeOf(numberTypeOf(type));
        m_pass.loadedChannels = input.channels;
        m_pass.loadedSize = m_pass.sampledSize = input.size();
        m_pass.shape = Shape{1, input.channels}.withSize(input.size());
    }

    /// An empty group takes any pass that can be fused at all.
    bool tryToAdd(const Pass& pass) {
        const bool added =
            std::visit([&, this](const auto& work) { return this->add(work, pass); }, pass.work);
        if (added) {
            m_isEmpty = false;
            m_pass.shape = pass.shape();
            m_pass.type = pass.type;
        }
        return added;
    }

    [[nodiscard]] bool isEmpty() const { return m_isEmpty; }

    FusedPass take() {
        const Size output = m_pass.shape.size();
        m_pass.canvas = m_toSampled.transposes() ? Size{output.height, output.width} : output;
        const Pixel last = m_toSampled.stepOf({output.width - 1, output.height - 1});
        const Pixel shift{std::max<Index>(-last.x, 0), std::max<Index>(-last.y, 0)};
        m_pass.corner = {shift.x - m_toSampled.origin.x, shift.y - m_toSampled.origin.y};
        if (m_isAllFill)
            m_pass.corner = {-m_pass.sampledSize.width, -m_pass.sampledSize.height};
        // Flips and turns are undone by their transpose.
        const PixelMap unturn{{},
                              {m_toSampled.perColumn.x, m_toSampled.perRow.x},
                              {m_toSampled.perColumn.y, m_toSampled.perRow.y}};
        m_pass.store = unturn * PixelMap{{-shift.x, -shift.y}};
        m_pass.table = tableOf(m_pass);
        return std::move(m_pass);
    }

private:
    [[nodiscard]] bool samples() const { return m_pass.resize() || m_pass.warp(); }
    [[nodiscard]] bool hasMovedSinceLoading() const {
        return m_toSampled != PixelMap{} || !m_pass.fill.empty();
    }

    /// Picking channels gives the same before sampling as after it, so it can wait.
    [[nodiscard]] bool canSample(const Pass& pass) const {
        const bool widens = pass.type != m_pass.loadedType;
        return !samples() && !hasMovedSinceLoading() &&
               std::ranges::all_of(m_pass.steps, onlyPicksChannels) &&
               !(widens && m_loading == Loading::ByRow);
    }

    void startSampling(const Pass& pass, Size size) {
        m_pass.sampledType = pass.type;
        m_pass.sampledSize = size;
        for (ValueStep& step : m_pass.steps)
            step.inputType = pass.type;
    }

    void moveLoad(const PixelMap& map, Size size) {
        m_pass.load = m_pass.load * map;
        m_pass.loadedSize = m_pass.sampledSize = size;
    }

    bool add(const YuvDecode& decode, const Pass& pass) {
        if (!m_isEmpty)
            return false;
        m_pass.yuv = decode;
        m_pass.loadedType = m_pass.sampledType = pass.type;
        m_pass.loadedChannels = pass.channels;
        moveLoad(PixelMap::of(pass.region), pass.region.size());
        return true;
    }

    bool add(const ValueChange& change, const Pass&) {
        m_pass.steps.push_back({change, m_pass.type, m_pass.shape.channels});
        if (!m_pass.fill.empty())
            m_pass.fill = afterStep(m_pass.steps.back(), m_pass.fill);
        return true;
    }

    bool add(const Separable& separable, const Pass& pass) {
        const bool readsColumnsOfYuv = separable.isTransposed && m_pass.yuv;
        if (!canSample(pass) || (readsColumnsOfYuv && m_loading == Loading::ByRow))
            return false;
        if (separable.isTransposed) {
            m_toSampled = PixelMap::transposing();
            moveLoad(m_toSampled, {m_pass.loadedSize.height, m_pass.loadedSize.width});
        }
        startSampling(pass, {std::ssize(separable.across.spans), std::ssize(separable.down.spans)});
        m_pass.sampler = withPlainTaps(separable, pass.type);
        return true;
    }

    bool add(const Perspective& warp, const Pass& pass) {
        const bool fillFollowsPicks = warp.fill.size() > 1 && !m_pass.steps.empty();
        if (!canSample(pass) || fillFollowsPicks || (m_pass.yuv && m_loading == Loading::ByRow))
            return false;
        startSampling(pass, pass.region.size());
        m_pass.sampler = PointSampling{warp, pass.region, pass.stage};
        return true;
    }

    bool add(const Operation& operation, const Pass& pass) {
        const Warp& warp = std::get<Warp>(operation);
        if (pass.onlyMoves)
            return addMove(PixelMap::of(warp.outputToSource), warp.outputSize, warp.fill);
        return add(Perspective{Homography::of(warp.outputToSource), warp.outputSize, warp.mode,
                               warp.padding, warp.fill},
                   pass);
    }

    bool addMove(const PixelMap& map, Size size, const Fill& fill) {
        const Size input = m_pass.shape.size();
        const Pixel first = map({});
        const Pixel last = map({size.width - 1, size.height - 1});
        const bool staysInside = input.contains(first) && input.contains(last);
        if (staysInside && !samples() && !hasMovedSinceLoading() && m_loading == Loading::ByPixel) {
            moveLoad(map, size);
            return true;
        }
        if (!staysInside) {
            std::vector<double> values(m_pass.shape.channels);
            for (Index channel = 0; channel < std::ssize(values); ++channel)
                values[channel] = reference::roundedToFloat32(fillFor(fill, channel));
            if (!m_pass.fill.empty() && m_pass.fill != values)
                return false;
            m_pass.fill = values;
            // The planner writes a region that is all fill as one that lies past its input.
            m_isAllFill = m_isAllFill || std::min(first.x, last.x) >= input.width;
        }
        m_toSampled = m_toSampled * map;
        return true;
    }

    Loading m_loading;
    FusedPass m_pass;
    /// From the output so far to the sampled picture.
    PixelMap m_toSampled;
    bool m_isEmpty = true;
    bool m_isAllFill = false;
};

} // namespace

std::vector<PlannedPass> fuse(const TensorView& input, std::span<const Pass> passes,
                              Loading loading) {
    std::vector<PlannedPass> planned;
    PixelType type = input.type;
    Shape shape = input.shape;
    Group group(type, shape, loading);
    const auto endGroup = [&] {
        if (!group.isEmpty())
            planned.push_back({group.take()});
        group = Group(type, shape, loading);
    };
    for (const Pass& pass : passes) {
        const bool fuses = canBeFused(pass, shape.channels);
        if (!fuses || !group.tryToAdd(pass)) {
            endGroup();
            if (!fuses || !group.tryToAdd(pass))
                planned.push_back({pass});
        }
        type = pass.type;
        shape = pass.shape();
        if (group.isEmpty())
            endGroup();
    }
    endGroup();
    return planned;
}

} // namespace warplens
