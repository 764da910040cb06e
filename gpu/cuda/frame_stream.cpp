#include "gpu/cuda/frame_stream.h"

#include "gpu/core/tensor.h"
#include "gpu/core/validate.h"
#include "gpu/cuda/cuda.h"
#include "gpu/cuda/resources.h"

#include <array>

namespace warplens::cuda {
namespace {

/// A packed tensor in a buffer of its own.
template <class Memory>
struct Held {
    Memory memory;
    MutableTensorView view;

    void allocate(PixelType type, const Shape& shape, Packing packing) {
        view = MutableTensorView::packed(nullptr, type, shape, packing);
        view.data = memory.reserve(view.spanBytes());
    }
};

void queueCopy(const TensorView& from, const MutableTensorView& to, cudaStream_t stream) {
    check(cudaMemcpyAsync(to.data, from.data, from.spanBytes(), cudaMemcpyDefault, stream),
          "move a frame");
}

struct Slot {
    Held<PinnedBuffer> frameOnHost;
    Held<DeviceBuffer> frame;
    Held<DeviceBuffer> result;
    Held<PinnedBuffer> resultOnHost;
    Event uploaded;
    Event computed;
    Event downloaded;
};

struct Step {
    Operation operation;
    Held<DeviceBuffer> grid{};
    /// The steps run in order on one stream, so all frames share it. The last step has none.
    Held<DeviceBuffer> result{};
};

} // namespace

struct FrameStream::State {
    std::vector<Step> steps;
    /// One more than can be pending, for the result that the caller is reading.
    std::array<Slot, kFramesInFlight + 1> slots;
    std::size_t submitted = 0;
    std::size_t received = 0;
    OwnedStream uploads = makeStream();
    OwnedStream kernels = makeStream();
    OwnedStream downloads = makeStream();

    Slot& slotOf(std::size_t frame) { return slots[frame % slots.size()]; }
};

FrameStream::FrameStream(PixelType type, const Shape& frame, Packing packing,
                         std::vector<Operation> steps)
    : m_state(std::make_unique<State>()) {
    if (steps.empty())
        refuse("steps", "a stream needs at least one operation");
    validateShape(frame, "frame");
    State& state = *m_state;
    for (Slot& slot : state.slots) {
        slot.frameOnHost.allocate(type, frame, packing);
        slot.frame.allocate(type, frame, packing);
    }
    TensorView input = state.slots[0].frame.view;
    Shape shape = frame;
    for (Operation& operation : steps) {
        validate(input, operation);
        shape = outputShape(shape, operation);
        Step& step = state.steps.emplace_back(Step{std::move(operation)});
        if (auto* sample = std::get_if<GridSample>(&step.operation)) {
            const Tensor packed = Tensor::copyOf(sample->grid, Packing::Interleaved);
            step.grid.allocate(PixelType::F32, packed.shape(), Packing::Interleaved);
            queueCopy(packed.view(), step.grid.view, state.kernels.get());
            check(cudaStreamSynchronize(state.kernels.get()), "upload a grid");
            sample->grid = step.grid.view;
        }
        if (state.steps.size() < steps.size())
            step.result.allocate(type, shape, packing);
        input = step.result.view;
    }
    for (Slot& slot : state.slots) {
        slot.result.allocate(type, shape, packing);
        slot.resultOnHost.allocate(type, shape, packing);
    }
}

FrameStream::~FrameStream() {
    // The buffers must outlive the work; a failure here has no one left to hear of it.
    for (const OwnedStream* stream : {&m_state->uploads, &m_state->kernels, &m_state->downloads})
        cudaStreamSynchronize(stream->get());
}

int FrameStream::pending() const {
    return static_cast<int>(m_state->submitted - m_state->received);
}

MutableTensorView FrameStream::nextFrame() const {
    if (full())
        refuse("stream", kFramesInFlight, " frames are pending; receive one first");
    return m_state->slotOf(m_state->submitted).frameOnHost.view;
}

void FrameStream::submit() {
    State& state = *m_state;
    Slot& slot = state.slotOf(state.submitted);
    queueCopy(nextFrame(), slot.frame.view, state.uploads.get());
    slot.uploaded.record(state.uploads.get());

    slot.uploaded.holdBack(state.kernels.get());
    TensorView input = slot.frame.view;
    for (const Step& step : state.steps) {
        const MutableTensorView& output =
            &step == &state.steps.back() ? slot.result.view : step.result.view;
        run(input, step.operation, Window::whole(output.size()), output, state.kernels.get());
        input = output;
    }
    slot.computed.record(state.kernels.get());

    slot.computed.holdBack(state.downloads.get());
    queueCopy(slot.result.view, slot.resultOnHost.view, state.downloads.get());
    slot.downloaded.record(state.downloads.get());
    ++state.submitted;
}

void FrameStream::submit(const TensorView& frame) {
    const MutableTensorView target = nextFrame();
    if (frame.type != target.type || frame.shape != target.shape)
        refuse("frame", "it differs in type or shape from the stream's, which is ", target.shape);
    copyValues(frame, target);
    submit();
}

TensorView FrameStream::receive() {
    if (pending() == 0)
        refuse("stream", "no frame is pending");
    const Slot& slot = m_state->slotOf(m_state->received);
    slot.downloaded.wait();
    ++m_state->received;
    return slot.resultOnHost.view;
}

} // namespace warplens::cuda
