#include "gpu/cuda/fused/prepared_pass.h"

#include <algorithm>

namespace warplens::cuda {
namespace {

bool staysInBytes(const FusedPass& pass) {
    if (!pass.table || pass.loadedType != PixelType::U8 ||
        (pass.yuv && pass.yuv->chroma != ChromaReading::Nearest))
        return false;
    const auto isWhole = [](double value) { return value == std::floor(value); };
    return !pass.warp() || std::ranges::all_of(pass.warp()->warp.fill, isWhole);
}

std::vector<StepOnDevice> stepsOf(const FusedPass& pass) {
    std::vector<StepOnDevice> steps;
    for (const auto& [change, inputType, inputChannels] : pass.steps) {
        steps.push_back({{},
                         static_cast<int>(change.channels.size()),
                         static_cast<int>(inputChannels),
                         isInteger(inputType),
                         change.mix,
                         change.finish,
                         change.grey});
        std::ranges::copy(change.channels, steps.back().rules);
    }
    return steps;
}

Word weightOf(const TapTable& table, const TapSpan& span, int tap, bool isWhole) {
    if (tap >= span.count)
        return isWhole ? 0 : kNoTap;
    const float weight = table.weights[span.firstWeight + tap];
    // Adding 0 keeps a weight of −0 from being taken for kNoTap.
    return isWhole ? static_cast<Word>(static_cast<int>(weight)) : bitsOfFloat(weight + 0.0F);
}

std::vector<TwoTaps> twoTapsOf(const TapTable& table, Index length, bool isWhole) {
    const int last = static_cast<int>(length) - 1;
    std::vector<TwoTaps> taps;
    taps.reserve(table.spans.size());
    for (const TapSpan& span : table.spans)
        taps.push_back({within(span.first, last),
                        within(span.first + span.count - 1, last),
                        {weightOf(table, span, 0, isWhole), weightOf(table, span, 1, isWhole)}});
    return taps;
}

/// `isSame(made, wanted)` compares two TwoTaps.
template <class IsSame>
TapLine lineThrough(const TapTable& table, const std::vector<TwoTaps>& taps, Index length,
                    const IsSame& isSame) {
    if (std::abs(table.start) + table.step * static_cast<double>(taps.size() + 1) > 0x1p30)
        return {};
    // The later two are for nearest, which rounds the centre or starts at the origin.
    for (const double shift : {0.0, 0.5, 0.5 - table.step / 2}) {
        const TapLine line{std::llround((table.start + shift) * 0x1p32),
                           std::llround(table.step * 0x1p32), static_cast<int>(table.firstRead),
                           static_cast<int>(length) - 1};
        int position = 0;
        if (std::ranges::all_of(
                taps, [&](const TwoTaps& wanted) { return isSame(line.at(position++), wanted); }))
            return line;
    }
    return {};
}

/// Along a row, two taps of one pixel add up exactly. Down a column each drops its own low bits.
bool weighAlike(TwoTaps a, TwoTaps b, bool isAlongRow) {
    for (TwoTaps* taps : {&a, &b}) {
        if (taps->weights[0] == 0 || (isAlongRow && taps->first == taps->second))
            *taps = {taps->second, taps->second, {taps->weights[0] + taps->weights[1], 0}};
    }
    return a.first == b.first && a.second == b.second && std::ranges::equal(a.weights, b.weights);
}

bool picksOnePixel(const TapTable& table) {
    const auto isOne = [&](const TapSpan& span) {
        return span.count == 1 && table.weights[span.firstWeight] == std::ldexp(1.0F, table.bits);
    };
    return std::ranges::all_of(table.spans, isOne);
}

bool tryTwoTaps(const Separable& resize, Size input, PreparedPass& prepared, TableBytes& tables) {
    const bool isNearest = picksOnePixel(resize.across) && picksOnePixel(resize.down);
    const bool isWhole = countsInWholeNumbers(resize.weighing);
    const bool isOpenCv = resize.weighing == Weighing::OpenCvLinear;
    // Whole weights must fit in 16 bits.
    const bool suits = isWhole ? prepared.inBytes && resize.weighing != Weighing::FixedEachPass
                               : resize.weighing != Weighing::BlockMean;
    if (!isNearest && (std::max(resize.across.mostTaps, resize.down.mostTaps) > 2 || !suits))
        return false;
    const auto axis = [&](const TapTable& table, Index length, bool isAlongRow) {
        const std::vector<TwoTaps> taps = twoTapsOf(table, length, isWhole);
        const auto isSame = [&](const TwoTaps& a, const TwoTaps& b) {
            return isNearest ? a.first == b.first : isOpenCv && weighAlike(a, b, isAlongRow);
        };
        const TapLine line = lineThrough(table, taps, length, isSame);
        return PreparedPass::Axis{.positions = line.step == 0 ? tables.add(taps) : 0, .line = line};
    };
    prepared.kind = isNearest ? SamplerKind::Nearest : SamplerKind::TwoTaps;
    prepared.across = axis(resize.across, input.width, true);
    prepared.down = axis(resize.down, input.height, false);
    return true;
}

bool tryFourTaps(const Separable& resize, PreparedPass& prepared, TableBytes& tables) {
    if (!prepared.inBytes || resize.weighing == Weighing::BlockMean ||
        std::max(resize.across.mostTaps, resize.down.mostTaps) > 4)
        return false;
    const bool isWhole = countsInWholeNumbers(resize.weighing);
    const auto axis = [&](const TapTable& table) {
        std::vector<FourTaps> taps;
        for (const TapSpan& span : table.spans) {
            FourTaps& made = taps.emplace_back(FourTaps{{}, span.first});
            for (int tap = 0; tap < 4; ++tap)
                made.weights.of[tap] = weightOf(table, span, tap, isWhole);
        }
        return PreparedPass::Axis{tables.add(taps)};
    };
    prepared.kind = isWhole ? SamplerKind::WholeFourTaps : SamplerKind::FloatFourTaps;
    prepared.across = axis(resize.across);
    prepared.down = axis(resize.down);
    return true;
}

/// Each position's taps in whole words of four pixels, with each weight as three signed bytes.
struct WordTaps {
    std::vector<int> firstWords;
    std::vector<Vector<Word, 4>> weights;
    int words = 0;
    int digits = 2;

    explicit WordTaps(const TapTable& table) {
        for (const TapSpan& span : table.spans) {
            firstWords.push_back(span.first / 4);
            words = std::max(words, (span.first % 4 + span.count + 3) / 4);
        }
        weights.resize(firstWords.size() * words);
        for (std::size_t position = 0; position < firstWords.size(); ++position) {
            const TapSpan& span = table.spans[position];
            for (int tap = 0; tap < span.count; ++tap)
                put(static_cast<int>(table.weights[span.firstWeight + tap]),
                    position * words * 4 + span.first % 4 + tap);
        }
    }

    void put(int weight, std::size_t place) {
        for (int digit = 0; weight != 0; ++digit) {
            const int value = ((weight + 128) & 255) - 128;
            weights[place / 4].of[digit] |= static_cast<Word>(value & 255) << 8 * (place % 4);
            weight = (weight - value) / 256;
            digits = std::max(digits, digit + 1);
        }
    }

    /// The most that any run of that many positions reads.
    [[nodiscard]] int wordsUnder(std::size_t positions) const {
        int most = 0;
        for (std::size_t first = 0; first < firstWords.size(); ++first)
            most = std::max(most, firstWords[std::min(first + positions, firstWords.size()) - 1] -
                                      firstWords[first]);
        return most + words;
    }
};

bool tryWordFilter(const FusedPass& pass, int sharedBytes, PreparedPass& prepared,
                   TableBytes& tables) {
    const Separable& resize = *pass.resize();
    if (!prepared.inBytes || resize.weighing != Weighing::FixedEachPass ||
        resize.across.spans.front().first < 0 || resize.down.spans.front().first < 0 ||
        resize.needsFloat64())
        return false;
    const WordTaps across(resize.across);
    const WordTaps down(resize.down);
    WordFilterRoom room{static_cast<int>(pass.loadedChannels),
                        across.wordsUnder(WordFilterRoom::kSide)};
    for (int rows = 1; rows <= WordFilterRoom::kSide; ++rows)
        room.columnWords[rows] = down.wordsUnder(rows);
    prepared.digits = std::max(across.digits, down.digits);
    if (prepared.digits > 3 || room.bytes(1) > sharedBytes)
        return false;
    const auto axis = [&](const WordTaps& taps) {
        return PreparedPass::Axis{
            tables.add(taps.firstWords), tables.add(taps.weights), {}, taps.words};
    };
    prepared.kind = SamplerKind::WordFilter;
    prepared.across = axis(across);
    prepared.down = axis(down);
    prepared.room = room;
    return true;
}

void prepareFilter(const FusedPass& pass, PreparedPass& prepared, TableBytes& tables) {
    const Separable& resize = *pass.resize();
    const bool isWhole = countsInWholeNumbers(resize.weighing);
    // Tap by tap, so that neighbouring threads read neighbouring weights.
    const auto axis = [&](const TapTable& table, const std::vector<TapSpan>& spans) {
        std::vector<FilterSpan> positions;
        std::vector<Word> weights(spans.size() * (table.mostTaps + 1));
        for (const TapSpan& span : spans) {
            for (int tap = 0; tap < span.count; ++tap)
                weights[tap * spans.size() + positions.size()] =
                    weightOf(table, span, tap, isWhole);
            positions.push_back({span.first, span.count});
        }
        return PreparedPass::Axis{tables.add(positions), tables.add(weights)};
    };
    const UsedRows used = UsedRows::of(resize.down, pass.loadedSize.height);
    prepared.kind = isWhole ? SamplerKind::WholeFilter : SamplerKind::FloatFilter;
    prepared.across = axis(resize.across, resize.across.spans);
    prepared.down = axis(resize.down, used.spans);
    prepared.usedRows = tables.add(used.rows);
}

} // namespace

PreparedPass prepare(const FusedPass& pass, int sharedBytes, TableBytes& tables) {
    PreparedPass prepared{.inBytes = staysInBytes(pass)};
    if (prepared.inBytes && pass.table) {
        prepared.values = tables.add(pass.table->bits);
        prepared.formulas = ByteFormulas::fitting(pass, *pass.table);
    } else {
        prepared.values = tables.add(stepsOf(pass));
    }
    if (const PointSampling* sampling = pass.warp()) {
        const Interpolation mode = sampling->warp.mode;
        prepared.kind = mode == Interpolation::Nearest    ? SamplerKind::NearestWarp
                        : mode == Interpolation::Bilinear ? SamplerKind::BilinearWarp
                                                          : SamplerKind::BicubicWarp;
    } else if (const Separable* resize = pass.resize()) {
        if (!tryTwoTaps(*resize, pass.loadedSize, prepared, tables) &&
            !tryFourTaps(*resize, prepared, tables) &&
            !tryWordFilter(pass, sharedBytes, prepared, tables))
            prepareFilter(pass, prepared, tables);
    }
    return prepared;
}

} // namespace warplens::cuda
