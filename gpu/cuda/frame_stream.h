// Frames from host memory, through a chain of operations on the device, and back.
#pragma once

#include "gpu/core/operation.h"

#include <memory>
#include <vector>

namespace warplens::cuda {

/// The bus takes far longer than any kernel, so one frame goes up while another is computed and a
/// third comes down. All memory is allocated at the start. It belongs to one thread at a time.
///
///     for (each frame) {
///         if (stream.full())
///             use(stream.receive());
///         decodeInto(stream.nextFrame());
///         stream.submit();
///     }
class FrameStream {
public:
    static constexpr int kFramesInFlight = 4;

    /// Each step works on the result of the one before. A step's grid is in host memory, and is
    /// copied here. Results have the frame's type and packing.
    FrameStream(PixelType type, const Shape& frame, Packing packing, std::vector<Operation> steps);
    FrameStream(const FrameStream&) = delete;
    FrameStream& operator=(const FrameStream&) = delete;
    ~FrameStream();

    /// Submitted, and not yet received.
    [[nodiscard]] int pending() const;
    [[nodiscard]] bool full() const { return pending() == kFramesInFlight; }

    /// Pinned memory to write the next frame into. The stream must not be full.
    [[nodiscard]] MutableTensorView nextFrame() const;
    /// Queues the frame that was written there, without waiting.
    void submit();
    /// Copies a frame from any host memory, on all cores, and queues it.
    void submit(const TensorView& frame);

    /// Waits for the oldest pending result. It stays valid until the next `receive`.
    TensorView receive();

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace warplens::cuda
