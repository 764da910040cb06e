#include "app/explain/fronts.h"

#include "app/document/job.h"
#include "app/document/stored_numbers.h"
#include "app/explain/value_fit.h"

#include <map>

namespace warplens::explain {
namespace {

constexpr std::size_t kMostOtherFronts = 3;

Stage picking(std::vector<Index> channels) {
    return {stage::Channels{stage::Channels::Action::Pick, std::move(channels)}};
}

Stage grey(std::optional<std::vector<double>> weights = {}) {
    return {stage::Channels{stage::Channels::Action::Grey, {}, std::move(weights)}};
}

Program programOf(const Pipeline& stages, const Question& question) {
    return lower(stages, factsOf(*question.source));
}

/// Decoding and tiles cannot be found from the pixels, and a grid reads what came before it.
Pipeline meantBeforeSampling(const Pipeline& meant) {
    std::ptrdiff_t count = 0;
    for (std::ptrdiff_t i = 0; i < std::ssize(meant); ++i) {
        if (meant[i].isOn && (meant[i].as<stage::Yuv>() || meant[i].as<stage::Slice>()))
            count = i + 1;
        else if (meant[i].isOn && meant[i].as<stage::Sample>())
            count = i;
    }
    return {meant.begin(), meant.begin() + count};
}

std::vector<YuvFormat> formatsLike(YuvFormat format) {
    using enum YuvFormat;
    return format == P010       ? std::vector{P010}
           : halvesRows(format) ? std::vector{Nv12, Nv21, I420}
                                : std::vector{Yuyv, Uyvy};
}

/// Keeps the fronts that leave the least over, the best first.
class Ranking {
public:
    Ranking(const Question& question, const Evidence& evidence, const Sampling& sampling)
        : m_source(question.source->pixels.item(0)), m_evidence(evidence), m_sampling(sampling) {}

    void add(const Front& front) {
        const Pipeline stages = front.stages + m_sampling.stages(m_evidence.outputSize, {0});
        Rendering rendering =
            Rendering::holding(m_evidence, m_sampling,
                               runStages(*m_evidence.backend, m_source, stages, m_evidence.sample));
        const double leftOver = fitValuesInEitherOrder(m_evidence, m_sampling, rendering).leftOver;
        m_ranked.emplace(leftOver, front);
    }

    [[nodiscard]] std::vector<Front> best() const {
        std::vector<Front> fronts;
        for (const auto& [leftOver, front] : m_ranked) {
            if (fronts.size() < kMostOtherFronts + 1 &&
                limits::kLikelyFront.admits(leftOver, m_ranked.begin()->first))
                addOnce(fronts, front);
        }
        return fronts;
    }

private:
    Tensor m_source;
    const Evidence& m_evidence;
    const Sampling& m_sampling;
    std::multimap<double, Front> m_ranked;
};

void rankDecodings(const Front& usual, Ranking& ranking) {
    const auto add = [&](const stage::Yuv& yuv) {
        Front front = usual;
        *firstOn<stage::Yuv>(front.stages) = yuv;
        ranking.add(front);
    };
    stage::Yuv yuv = *firstOn<stage::Yuv>(usual.stages);
    yuv.like = YuvArithmetic::Standard;
    for (const YuvFormat format : formatsLike(yuv.format)) {
        for (const YuvMatrix matrix : choicesOf<YuvMatrix>()) {
            for (const YuvRange range : choicesOf<YuvRange>())
                add({format, matrix, range, yuv.chroma, yuv.siting, yuv.depth});
        }
    }
    if (ranking.best().empty())
        return;
    const Front likeliest = ranking.best().front();
    yuv = *firstOn<stage::Yuv>(likeliest.stages);
    if (yuv.format != YuvFormat::P010 && yuv.matrix == YuvMatrix::Bt601 &&
        yuv.range == YuvRange::Limited)
        add({.format = yuv.format, .like = YuvArithmetic::OpenCv});
    for (const auto& [chroma, siting] : {std::pair(ChromaFilter::Nearest, ChromaSiting::Centre),
                                         {ChromaFilter::Bilinear, ChromaSiting::Centre},
                                         {ChromaFilter::Bilinear, ChromaSiting::Left}})
        add({yuv.format, yuv.matrix, yuv.range, chroma, siting, yuv.depth});
}

void rankGreys(const Front& usual, Ranking& ranking) {
    const Pipeline before(usual.stages.begin(), usual.stages.end() - 1);
    const Stage toFloat{stage::Cast{PixelType::F32}};
    // Those of OpenCV and Pillow, of torchvision, of BT.709, of scikit-image, and a plain mean.
    for (const std::optional<std::vector<double>>& weights :
         {std::optional<std::vector<double>>{},
          {{0.2989, 0.587, 0.114}},
          {{0.2126, 0.7152, 0.0722}},
          {{0.2125, 0.7154, 0.0721}},
          {{0.333333333, 0.333333333, 0.333333333}}}) {
        for (const Pipeline& order : {Pipeline{}, Pipeline{{stage::Channels{}}}}) {
            ranking.add({before + order + Pipeline{grey(weights)}, before.empty()});
            ranking.add({before + order + Pipeline{toFloat, grey(weights)}});
        }
    }
    for (const Index channel : {0, 1, 2})
        ranking.add({before + Pipeline{picking({channel})}});
}

} // namespace

std::optional<Front> usualFront(const Question& question) {
    Front front{question.meant ? meantBeforeSampling(*question.meant) : Pipeline{}};
    const Index ours = programOf(front.stages, question).output().shape.channels;
    const Index theirs = question.output->pixels.shape().channels;
    if (ours == theirs || (ours == 3 && theirs == 4))
        return front;
    if (ours == 4 && theirs == 3)
        return Front{front.stages + Pipeline{picking({0, 1, 2})}, false,
                     "The source's fourth channel is left out."};
    if (ours == 1 && theirs == 3)
        return Front{front.stages + Pipeline{picking({0, 0, 0})}, false,
                     "The grey source is repeated in three channels."};
    if ((ours == 3 || ours == 4) && theirs == 1)
        return Front{front.stages + Pipeline{grey()}, front.stages.empty()};
    return std::nullopt;
}

std::vector<Front> otherFronts(const Question& question, const Front& usual,
                               const Evidence& evidence, const Sampling& sampling) {
    if (firstOn<stage::Slice>(usual.stages) || sampling.grid())
        return {};
    Ranking ranking(question, evidence, sampling);
    if (!usual.stages.empty() && usual.stages.back() == grey())
        rankGreys(usual, ranking);
    else if (firstOn<stage::Yuv>(usual.stages))
        rankDecodings(usual, ranking);
    return ranking.best();
}

std::optional<Front> meantGeometry(const Question& question) {
    if (!question.meant)
        return std::nullopt;
    const Program program = programOf(*question.meant, question);
    int blends = 0;
    std::ptrdiff_t count = 0;
    for (const Step& step : program.steps) {
        blends += step.as<Resample>() || step.as<Warp>() || step.as<Perspective>() ? 1 : 0;
        count = step.as<ValueChange>() ? count : static_cast<std::ptrdiff_t>(step.stage) + 1;
    }
    const Shape& theirs = question.output->pixels.shape();
    const Shape& made = program.formats[count].shape;
    if (blends < 2 || made.size() != theirs.size() || made.channels != theirs.channels)
        return std::nullopt;
    return Front{{question.meant->begin(), question.meant->begin() + count}};
}

Tensor pictureAfter(const Front& front, const Question& question, Index item, Backend& cpu) {
    if (front.stages.empty())
        return question.source->pixels.item(item);
    const Job job(question.source, front.stages, TileView::Batch);
    return job.evaluate(cpu, Region::whole(job.outputShape().size()), item).values;
}

Index itemsAfter(const Front& front, const Question& question) {
    return programOf(front.stages, question).output().shape.batch;
}

} // namespace warplens::explain
