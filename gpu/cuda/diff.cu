// A fixed number of blocks walk the pixels, and each leaves its own statistics. The host merges
// them in order, so that the sums are the same in every run.

#include "gpu/core/validate.h"
#include "gpu/cuda/diff.h"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/resources.h"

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
    double tolerance;
    float* heatmap;
    DiffStatistics* parts;
    int runsPerRow;
};

/// Orders as ErrorCell::worseThan does.
__device__ std::uint64_t severity(const ErrorCell& cell) {
    return std::uint64_t{static_cast<unsigned>(cell.diffClass)} << 32 |
           __float_as_uint(fabsf(cell.error));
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

    __device__ void add(float a, float b, int at, Tally& tally) {
        const double difference = double{a} - double{b};
        if (isfinite(difference)) {
            tally.errorSum += fabs(difference);
            tally.squaredErrorSum = fma(difference, difference, tally.squaredErrorSum);
            if (fabs(difference) > fabs(largest)) {
                largest = difference;
                channel = nonFinite ? channel : at;
            }
        } else if (!nonFinite && a != b && !(isnan(a) && isnan(b))) {
            nonFinite = true;
            channel = at;
        }
    }

    __device__ ErrorCell cell(double tolerance) const {
        if (nonFinite)
            return {0, DiffClass::NonFiniteMismatch};
        return {fminf(fmaxf(static_cast<float>(largest), -FLT_MAX), FLT_MAX),
                largest == 0                 ? DiffClass::Equal
                : fabs(largest) <= tolerance ? DiffClass::Rounding
                                             : DiffClass::Mismatch};
    }

    __device__ int bin() const {
        const int exponent = (__double2hiint(largest) >> 20 & 0x7FF) - 1023;
        return clampTo(exponent - ErrorHistogram::kLowestExponent, 0, ErrorHistogram::kBins - 1);
    }
};

/// Each lane counts in its own bank.
using Counters = unsigned[kCounters][kWarp];

template <class A, class B>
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
                pixels[k].add(values[k][0], values[k][1], channel, tally);
            first += a.first.strides.channel;
            second += a.second.strides.channel;
        }
#pragma unroll
        for (int k = 0; k < kPixelsInFlight; ++k) {
            const int x = left + lane + k * kWarp;
            if (x > last)
                break;
            const ErrorCell cell = pixels[k].cell(a.tolerance);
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

template <class A, class B>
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
        compareRun<A, B>(a, y, run * kRun, counters, tally);
        run += warps % a.runsPerRow;
        if (run >= a.runsPerRow) {
            run -= a.runsPerRow;
            ++y;
        }
    }
    writePart(a, counters, tally);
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

void DeviceDiff::queue(const TensorView& first, const TensorView& second, double tolerance,
                       float* heatmap, Stream stream) {
    requireSameShape(first.shape, second.shape);
    validateShape(first.shape, "diff");
    validateView(first, "diff");
    validateView(second, "diff");
    const Index runsPerRow = ceilDiv(first.shape.width, kRun);
    State& state = *m_state;
    state.blocks = static_cast<int>(
        std::min<Index>(state.mostBlocks, ceilDiv(runsPerRow * first.shape.height, kWarps)));
    withPixelType(first.type, [&](auto a) {
        withPixelType(second.type, [&](auto b) {
            launch(diffKernel<decltype(a), decltype(b)>,
                   {{static_cast<unsigned>(state.blocks)}, {kThreads}}, 0, stream,
                   Arguments{first, second, tolerance, heatmap,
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

} // namespace warplens::cuda
