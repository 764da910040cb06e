// A fixed number of blocks walk the pixels, and each leaves its own statistics. The host merges
// them in order, so that the sums are the same in every run.

#include "gpu/compare/two_results.h"
#include "gpu/core/validate.h"
#include "gpu/cuda/diff/diff.h"
#include "gpu/cuda/runtime/launch.cuh"
#include "gpu/cuda/runtime/resources.h"

#include <cfloat>

namespace warplens::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kBlocksPerProcessor = 4;
constexpr int kWarp = 32;
constexpr int kWarps = kThreads / kWarp;
constexpr int kPixelsInFlight = 4;
/// The pixels of one row that a warp takes at a time.
constexpr int kRun = kWarp * kPixelsInFlight;
constexpr int kCounters = ErrorHistogram::kBins + kDiffClassCount;

struct Arguments {
    TensorView first;
    TensorView second;
    double absolute;
    double relative;
    float* heatmap;
    DiffStatistics* parts;
    int runsPerRow;
};

/// Orders as ErrorCell::worseThan does.
__device__ std::uint64_t severity(const ErrorCell& cell) {
    return std::uint64_t{static_cast<unsigned>(cell.diffClass)} << 32 |
           __float_as_uint(fabsf(cell.error));
}

__device__ float cellError(double difference) {
    return fminf(fmaxf(static_cast<float>(difference), -FLT_MAX), FLT_MAX);
}

/// What a thread has seen so far, apart from the counts.
struct Tally {
    double maxError = 0;
    double errorSum = 0;
    double squaredErrorSum = 0;
    ErrorCell worstCell;
    int worstChannel = 0;
    Index worstPixel = 0; ///< in reading order, through all batch items

    __device__ void consider(const ErrorCell& cell, int channel, Index pixel) {
        if (severity(cell) > severity(worstCell) ||
            (severity(cell) == severity(worstCell) && pixel < worstPixel)) {
            worstCell = cell;
            worstChannel = channel;
            worstPixel = pixel;
        }
    }

    __device__ void merge(const Tally& other) {
        maxError = fmax(maxError, other.maxError);
        errorSum += other.errorSum;
        squaredErrorSum += other.squaredErrorSum;
        consider(other.worstCell, other.worstChannel, other.worstPixel);
    }
};

/// One pixel of one batch item, as its channels come in.
struct PixelDiff {
    double largest = 0; ///< signed, and finite
    int channel = 0;
    bool nonFinite = false;
    /// The most that an error exceeds the relative part of its bound by, or a little more.
    float excess = 0;

    template <bool kIsRelative>
    __device__ void add(float a, float b, int at, float relative, Tally& tally) {
        const double difference = double{a} - double{b};
        if (isfinite(difference)) {
            tally.errorSum += fabs(difference);
            tally.squaredErrorSum = fma(difference, difference, tally.squaredErrorSum);
            if (fabs(difference) > fabs(largest)) {
                largest = difference;
                channel = nonFinite ? channel : at;
            }
            if constexpr (kIsRelative)
                excess =
                    fmaxf(excess, 1.001F * fabsf(a - b) - relative * fminf(fabsf(a), fabsf(b)));
        } else if (!nonFinite && a != b && !(isnan(a) && isnan(b))) {
            nonFinite = true;
            channel = at;
        }
    }

    __device__ ErrorCell cell(bool isWithinBound) const {
        if (nonFinite)
            return {0, DiffClass::NonFiniteMismatch};
        return {cellError(largest), largest == 0    ? DiffClass::Equal
                                    : isWithinBound ? DiffClass::Rounding
                                                    : DiffClass::Mismatch};
    }

    __device__ int bin() const {
        const int exponent = (__double2hiint(largest) >> 20 & 0x7FF) - 1023;
        return clampTo(exponent - ErrorHistogram::kLowestExponent, 0, ErrorHistogram::kBins - 1);
    }
};

/// Where bounds differ between channels, the worst need not be the largest. Finding it for every
/// pixel would slow the whole kernel, so only those that may mismatch are read again.
template <class A, class B>
__device__ void findMismatch(const Arguments& a, Index item, Index y, int x, ErrorCell& cell,
                             int& worstChannel) {
#pragma unroll 1
    for (int channel = 0; channel < a.first.shape.channels; ++channel) {
        const double first = a.first.values<A>()[a.first.offset(item, channel, y, x)];
        const double second = a.second.values<B>()[a.second.offset(item, channel, y, x)];
        // Not fused, so that it rounds as on the host.
        const double allowed =
            __dadd_rn(a.absolute, __dmul_rn(a.relative, fmin(fabs(first), fabs(second))));
        const ErrorCell found{cellError(first - second), DiffClass::Mismatch};
        if (fabs(first - second) > allowed && severity(found) > severity(cell)) {
            cell = found;
            worstChannel = channel;
        }
    }
}

/// Each lane counts in its own bank.
using Counters = unsigned[kCounters][kWarp];

template <class A, class B, bool kIsRelative>
__device__ void compareRun(const Arguments& a, Index y, int left, Counters& counters,
                           Tally& tally) {
    const Shape& shape = a.first.shape;
    const int lane = threadIdx.x % kWarp;
    const int last = static_cast<int>(shape.width) - 1;
    ErrorCell cells[kPixelsInFlight];
    for (Index item = 0; item < shape.batch; ++item) {
        const A* first = a.first.values<A>() + a.first.offset(item, 0, y, left + lane);
        const B* second = a.second.values<B>() + a.second.offset(item, 0, y, left + lane);
        PixelDiff pixels[kPixelsInFlight];
#pragma unroll 1
        for (int channel = 0; channel < shape.channels; ++channel) {
            float values[kPixelsInFlight][2] = {};
#pragma unroll
            for (int k = 0; k < kPixelsInFlight; ++k) {
                if (left + lane + k * kWarp <= last) {
                    values[k][0] = __ldg(first + k * kWarp * a.first.strides.column);
                    values[k][1] = __ldg(second + k * kWarp * a.second.strides.column);
                }
            }
#pragma unroll
            for (int k = 0; k < kPixelsInFlight; ++k)
                pixels[k].add<kIsRelative>(values[k][0], values[k][1], channel,
                                           static_cast<float>(a.relative), tally);
            first += a.first.strides.channel;
            second += a.second.strides.channel;
        }
#pragma unroll
        for (int k = 0; k < kPixelsInFlight; ++k) {
            const int x = left + lane + k * kWarp;
            if (x > last)
                break;
            ErrorCell cell = pixels[k].cell(kIsRelative || fabs(pixels[k].largest) <= a.absolute);
            // Errors among the least floats are too small for `excess` to be exact.
            if (kIsRelative && cell.diffClass == DiffClass::Rounding &&
                pixels[k].excess + FLT_MIN > a.absolute)
                findMismatch<A, B>(a, item, y, x, cell, pixels[k].channel);
            atomicAdd(&counters[ErrorHistogram::kBins + static_cast<int>(cell.diffClass)][lane], 1);
            if (pixels[k].largest != 0)
                atomicAdd(&counters[pixels[k].bin()][lane], 1);
            tally.maxError = fmax(tally.maxError, fabs(pixels[k].largest));
            if (severity(cell) >= severity(tally.worstCell))
                tally.consider(cell, pixels[k].channel,
                               (item * shape.height + y) * shape.width + x);
            if (severity(cell) > severity(cells[k]))
                cells[k] = cell;
        }
    }
#pragma unroll
    for (int k = 0; k < kPixelsInFlight; ++k) {
        if (const int x = left + lane + k * kWarp; a.heatmap && x <= last)
            __stcs(a.heatmap + y * shape.width + x,
                   cells[k].diffClass == DiffClass::NonFiniteMismatch ? NAN : cells[k].error);
    }
}

__device__ void writePart(const Arguments& a, const Counters& counters, const Tally& mine) {
    alignas(Tally) __shared__ char storage[kThreads * sizeof(Tally)];
    auto* tallies = reinterpret_cast<Tally*>(storage);
    tallies[threadIdx.x] = mine;
    __syncthreads();
    for (int half = kThreads / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            tallies[threadIdx.x].merge(tallies[threadIdx.x + half]);
        __syncthreads();
    }
    DiffStatistics& part = a.parts[blockIdx.x];
    if (const int counter = threadIdx.x; counter < kCounters) {
        Index sum = 0;
        for (int lane = 0; lane < kWarp; ++lane)
            sum += counters[counter][(lane + counter) % kWarp];
        (counter < ErrorHistogram::kBins ? part.histogram.counts[counter]
                                         : part.pixelsByClass[counter - ErrorHistogram::kBins]) =
            sum;
    }
    if (threadIdx.x == 0) {
        const Tally& all = tallies[0];
        const Shape& shape = a.first.shape;
        const Index row = all.worstPixel / shape.width;
        part.values = blockIdx.x == 0 ? shape.values() : 0;
        part.maxError = all.maxError;
        part.errorSum = all.errorSum;
        part.squaredErrorSum = all.squaredErrorSum;
        part.worstCell = all.worstCell;
        part.worst = {row / shape.height,
                      all.worstChannel,
                      {all.worstPixel % shape.width, row % shape.height}};
    }
}

template <class A, class B, bool kIsRelative>
__global__ void __launch_bounds__(kThreads, kBlocksPerProcessor)
    diffKernel(const __grid_constant__ Arguments a) {
    __shared__ Counters counters;
    for (int i = threadIdx.x; i < kCounters * kWarp; i += kThreads)
        counters[i / kWarp][i % kWarp] = 0;
    __syncthreads();

    const int warps = gridDim.x * kWarps;
    const int warp = blockIdx.x * kWarps + threadIdx.x / kWarp;
    Tally tally;
    int run = warp % a.runsPerRow;
    for (Index y = warp / a.runsPerRow; y < a.first.shape.height; y += warps / a.runsPerRow) {
        compareRun<A, B, kIsRelative>(a, y, run * kRun, counters, tally);
        run += warps % a.runsPerRow;
        if (run >= a.runsPerRow) {
            run -= a.runsPerRow;
            ++y;
        }
    }
    writePart(a, counters, tally);
}

struct Gathering {
    TensorView first;
    TensorView second;
    const ValuePosition* positions;
    float2* pairs;
    int count;
};

__device__ float valueIn(const TensorView& view, const ValuePosition& at) {
    const Index offset = view.offset(at.item, at.channel, at.pixel.y, at.pixel.x);
    return view.type == PixelType::U8    ? view.values<std::uint8_t>()[offset]
           : view.type == PixelType::U16 ? view.values<std::uint16_t>()[offset]
                                         : view.values<float>()[offset];
}

__global__ void gatherKernel(const __grid_constant__ Gathering g) {
    if (const int i = blockIdx.x * kThreads + threadIdx.x; i < g.count)
        g.pairs[i] = {valueIn(g.first, g.positions[i]), valueIn(g.second, g.positions[i])};
}

/// Brings a few values of both tensors to the host, where the rules for them are.
std::vector<ValuePair> gatherPairs(const TensorView& first, const TensorView& second,
                                   const std::vector<ValuePosition>& positions,
                                   DeviceBuffer& scratch, Stream stream) {
    const std::size_t count = positions.size();
    const std::size_t positionBytes = count * sizeof(ValuePosition);
    std::byte* memory = scratch.reserve(positionBytes + count * sizeof(float2));
    auto* onDevice = reinterpret_cast<float2*>(memory + positionBytes);
    check(cudaMemcpyAsync(memory, positions.data(), positionBytes, cudaMemcpyHostToDevice, stream),
          "upload a sample's places");
    launch(gatherKernel, {{static_cast<unsigned>(ceilDiv(count, kThreads))}, {kThreads}}, 0, stream,
           Gathering{first, second, reinterpret_cast<const ValuePosition*>(memory), onDevice,
                     static_cast<int>(count)});
    std::vector<float2> values(count);
    check(cudaMemcpyAsync(values.data(), onDevice, count * sizeof(float2), cudaMemcpyDeviceToHost,
                          stream),
          "download a sample");
    check(cudaStreamSynchronize(stream), "finish its work");
    std::vector<ValuePair> pairs;
    for (std::size_t i = 0; i < count; ++i)
        pairs.push_back({positions[i], values[i].x, values[i].y});
    return pairs;
}

} // namespace

struct DeviceDiff::State {
    int mostBlocks = DeviceLimits::current().processors * kBlocksPerProcessor;
    int blocks = 0;
    DeviceBuffer onDevice;
    PinnedBuffer onHost;
    Event done;
};

DeviceDiff::DeviceDiff() : m_state(std::make_unique<State>()) {
    m_state->onDevice.reserve(m_state->mostBlocks * sizeof(DiffStatistics));
    m_state->onHost.reserve(m_state->mostBlocks * sizeof(DiffStatistics));
}

DeviceDiff::~DeviceDiff() = default;

void DeviceDiff::queue(const TensorView& first, const TensorView& second,
                       const Tolerance& tolerance, float* heatmap, Stream stream) {
    requireSameShape(first.shape, second.shape);
    validateShape(first.shape, "diff");
    validateView(first, "diff");
    validateView(second, "diff");
    const Index runsPerRow = ceilDiv(first.shape.width, kRun);
    State& state = *m_state;
    state.blocks = static_cast<int>(
        std::min<Index>(state.mostBlocks, ceilDiv(runsPerRow * first.shape.height, kWarps)));
    withSampledType(first.type, [&](auto a) {
        withSampledType(second.type, [&](auto b) {
            launch(tolerance.relative > 0 ? diffKernel<decltype(a), decltype(b), true>
                                          : diffKernel<decltype(a), decltype(b), false>,
                   {{static_cast<unsigned>(state.blocks)}, {kThreads}}, 0, stream,
                   Arguments{first, second, tolerance.absolute, tolerance.relative, heatmap,
                             reinterpret_cast<DiffStatistics*>(state.onDevice.data()),
                             static_cast<int>(runsPerRow)});
        });
    });
    check(cudaMemcpyAsync(state.onHost.data(), state.onDevice.data(),
                          state.blocks * sizeof(DiffStatistics), cudaMemcpyDeviceToHost, stream),
          "download the statistics");
    state.done.record(stream);
}

DiffStatistics DeviceDiff::statistics() const {
    m_state->done.wait();
    DiffStatistics all;
    const auto* parts = reinterpret_cast<const DiffStatistics*>(m_state->onHost.data());
    for (int block = 0; block < m_state->blocks; ++block)
        all.merge(parts[block]);
    return all;
}

Verdict compareResults(const TensorView& first, const TensorView& second,
                       std::optional<double> typed, float* heatmap, Stream stream) {
    requireSameShape(first.shape, second.shape);
    const SideTypes types{numberTypeOf(first.type), numberTypeOf(second.type)};
    DeviceBuffer scratch;
    std::vector<ValuePair> sample;
    if (!typed)
        sample = gatherPairs(first, second, samplePositions(first.shape), scratch, stream);
    const Tolerance tolerance = typed ? typedTolerance(*typed) : toleranceForTypes(types, sample);

    DeviceDiff difference;
    difference.queue(first, second, tolerance, heatmap, stream);
    Verdict verdict{{}, biasBetween(types, tolerance, sample), tolerance.statement};
    verdict.statistics = difference.statistics();
    const DiffStatistics& found = verdict.statistics;
    verdict.boundAtWorst =
        found.worstCell.diffClass == DiffClass::Equal || tolerance.relative == 0
            ? tolerance.absolute
            : tolerance.boundAt(gatherPairs(first, second, {found.worst}, scratch, stream).front());
    return verdict;
}

} // namespace warplens::cuda
