// Frames a second for 4K RGB frames from host memory, warped and sliced; see docs/performance.md.

#include "gpu/cuda/availability.h"
#include "gpu/cuda/cuda.h"
#include "gpu/cuda/frame_stream.h"
#include "gpu/cuda/resources.h"
#include "tests/support/tensors.h"

#include <chrono>
#include <cstring>
#include <iostream>

namespace warplens::bench {
namespace {

using cuda::check;

constexpr int kFrames = 300;
constexpr double kLeastShareOfBus = 0.8;
constexpr Shape kFrame{1, 3, 2160, 3840};
constexpr Packing kPacking = Packing::Interleaved;

/// `run(frames)` returns when all are done. The best of three, after a warm-up.
template <class Run>
double framesPerSecond(int frames, const Run& run) {
    run(10);
    double best = 0;
    for (int round = 0; round < 3; ++round) {
        const auto start = std::chrono::steady_clock::now();
        run(frames);
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
        best = std::max(best, frames / elapsed.count());
    }
    return best;
}

/// The same bytes both ways at once, from pinned memory, with no kernel and no order between them.
double busLimit(Index bytesUp, Index bytesDown) {
    struct Direction {
        Index bytes;
        cuda::PinnedBuffer host{};
        cuda::DeviceBuffer device{};
        cuda::OwnedStream stream = cuda::makeStream();
    } up{bytesUp}, down{bytesDown};
    return framesPerSecond(kFrames, [&](int frames) {
        for (int i = 0; i < frames; ++i) {
            check(cudaMemcpyAsync(up.device.reserve(up.bytes), up.host.reserve(up.bytes), up.bytes,
                                  cudaMemcpyHostToDevice, up.stream.get()),
                  "upload");
            check(cudaMemcpyAsync(down.host.reserve(down.bytes), down.device.reserve(down.bytes),
                                  down.bytes, cudaMemcpyDeviceToHost, down.stream.get()),
                  "download");
        }
        check(cudaDeviceSynchronize(), "finish");
    });
}

/// Allocate, copy, run, copy, free.
void runObviously(const TensorView& frame, const std::vector<Operation>& steps,
                  const MutableTensorView& result) {
    std::vector<cuda::DeviceBuffer> buffers(steps.size() + 1);
    MutableTensorView input = MutableTensorView::packed(buffers.back().reserve(frame.spanBytes()),
                                                        frame.type, frame.shape, kPacking);
    check(cudaMemcpy(input.data, frame.data, frame.spanBytes(), cudaMemcpyHostToDevice), "upload");
    for (std::size_t i = 0; i < steps.size(); ++i) {
        const Shape shape = outputShape(input.shape, steps[i]);
        const auto output = MutableTensorView::packed(buffers[i].reserve(shape.values()),
                                                      frame.type, shape, kPacking);
        cuda::run(input, steps[i], Window::whole(shape.size()), output, nullptr);
        input = output;
    }
    check(cudaMemcpy(result.data, input.data, result.spanBytes(), cudaMemcpyDeviceToHost),
          "download");
}

bool measure() {
    std::cout << cuda::usableDeviceName() << '\n';
    const Size size = kFrame.size();
    const Tensor frame = test::Dice(1).noise(PixelType::U8, kFrame, kPacking);
    const std::vector<Operation> steps{Warp{turnAboutCentre(-30, 1 / 1.1, size, size), size},
                                       TileBatch{planSlices(size, {{640, 640}})}};
    Tensor expected(PixelType::U8, outputShape(kFrame, steps.back()), kPacking);

    const double bus = busLimit(frame.view().spanBytes(), expected.view().spanBytes());
    const auto report = [&](const char* label, double rate) {
        std::cout << label << std::lround(rate) << " frames a second, "
                  << std::lround(100 * rate / bus) << "% of the bus\n";
        return rate / bus;
    };
    report("The bus alone:                  ", bus);
    report("Allocate, copy, run, copy, free: ", framesPerSecond(kFrames / 10, [&](int frames) {
               for (int i = 0; i < frames; ++i)
                   runObviously(frame.view(), steps, expected.mutableView());
           }));

    cuda::FrameStream stream(PixelType::U8, kFrame, kPacking, steps);
    TensorView last;
    const auto streamed = [&](const auto& submit) {
        return framesPerSecond(kFrames, [&](int frames) {
            for (int i = 0; i < frames; ++i) {
                if (stream.full())
                    stream.receive();
                submit();
            }
            while (stream.pending() > 0)
                last = stream.receive();
        });
    };
    // The first also leaves the frame in every one of the stream's buffers, for the second.
    report("Stream, from pageable memory:   ", streamed([&] { stream.submit(frame.view()); }));
    const double share =
        report("Stream, from its own buffers:   ", streamed([&] { stream.submit(); }));
    const bool same = std::memcmp(last.data, expected.view().data, last.spanBytes()) == 0;
    std::cout << (same ? "The results are equal.\n" : "The results differ.\n");
    return same && share >= kLeastShareOfBus;
}

} // namespace
} // namespace warplens::bench

int main() {
    try {
        return warplens::bench::measure() ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 3;
    }
}
