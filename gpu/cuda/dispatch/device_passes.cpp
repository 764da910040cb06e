#include "gpu/cuda/dispatch/device_passes.h"

#include "gpu/cuda/colour/launchers.h"
#include "gpu/cuda/dispatch/cuda.h"
#include "gpu/cuda/separable/launchers.h"

namespace warplens::cuda {

void DevicePasses::upload(std::span<const Pass> passes, cudaStream_t stream) {
    std::size_t next = 0;
    const auto send = [&]<class T>(const T* values, std::size_t count) {
        m_tables.resize(std::max(m_tables.size(), next + 1));
        check(cudaMemcpyAsync(m_tables[next++].reserve(count * sizeof(T)), values,
                              count * sizeof(T), cudaMemcpyHostToDevice, stream),
              "upload a table");
    };
    for (std::size_t i = 0; i < passes.size(); ++i) {
        const Pass& pass = passes[i];
        if (const auto* separable = std::get_if<Separable>(&pass.work)) {
            for (const TapTable* table : {&separable->across, &separable->down}) {
                send(table->spans.data(), table->spans.size());
                send(table->weights.data(), table->weights.size());
            }
        } else if (const auto* change = std::get_if<ValueChange>(&pass.work)) {
            send(change->channels.data(), change->channels.size());
        } else if (!pass.grid.empty()) {
            send(pass.grid.view().data, pass.grid.view().spanBytes());
        }
        if (i + 1 < passes.size())
            m_between[i % 2].reserve(pass.shape().values() * bytesPerValue(pass.type));
    }
}

void DevicePasses::run(const TensorView& input, std::span<const Pass> passes,
                       const MutableTensorView& output, cudaStream_t stream) const {
    auto table = m_tables.begin();
    const auto nextTable = [&]() -> const void* { return table++->data(); };
    const auto nextTaps = [&](const TapTable& taps) {
        return TapsOnDevice{static_cast<const TapSpan*>(nextTable()),
                            static_cast<const float*>(nextTable()), taps.bits};
    };
    TensorView in = input;
    for (std::size_t i = 0; i < passes.size(); ++i) {
        const Pass& pass = passes[i];
        const MutableTensorView out =
            i + 1 == passes.size() ? output
                                   : MutableTensorView::packed(m_between[i % 2].data(), pass.type,
                                                               pass.shape(), packingAfter(input));
        std::visit(
            Overloaded{
                [&](Operation operation) {
                    if (auto* sample = std::get_if<GridSample>(&operation))
                        sample->grid.data = static_cast<const std::byte*>(nextTable());
                    cuda::run(in, operation, pass.region, out, stream);
                },
                [&](const Perspective& warp) {
                    runPerspective(in, warp, pass.region, out, stream);
                },
                [&](const YuvDecode& decode) { runYuv(in, decode, pass.region, out, stream); },
                [&](const Separable& separable) {
                    const TapsOnDevice across = nextTaps(separable.across);
                    runSeparable(in, separable, across, nextTaps(separable.down), out, stream);
                },
                [&](const ValueChange& change) {
                    runValues(in, change, static_cast<const ChannelRule*>(nextTable()), out,
                              stream);
                }},
            pass.work);
        in = out;
    }
}

} // namespace warplens::cuda
