#include "app/explain/memory_mistakes.h"

#include "app/explain/value_map.h"
#include "app/text/format.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace warplens::explain {
namespace {

/// A rereading must leave less than this share of the roughness.
constexpr double kFarSmoother = 0.7;
constexpr Index kLongestGapBytes = 512;

/// The same bytes under other strides. Rows that would lie beyond them are left out.
Tensor restrided(const Tensor& packed, const Strides& strides) {
    TensorView view = packed.view();
    const Index values = view.shape.values();
    view.strides = strides;
    view.shape.height = std::clamp<Index>(
        (values - 1 - view.offset(0, view.shape.channels - 1, 0, view.shape.width - 1)) /
                strides.row +
            1,
        1, view.shape.height);
    return view.spanBytes() > values * bytesPerValue(view.type)
               ? Tensor()
               : Tensor::copyOf(view, view.packing());
}

/// The mean step between values that are `apart` in the buffer.
double roughnessAt(const float* values, Index count, Index apart) {
    double sum = 0;
    Index pairs = 0;
    for (Index i = 0; i + apart < count; i += (count / 4000) | 1) {
        if (const double step = std::abs(values[i + apart] - values[i]); std::isfinite(step)) {
            sum += step;
            ++pairs;
        }
    }
    return pairs < 50 ? HUGE_VAL : sum / static_cast<double>(pairs);
}

Packing otherPacking(Packing packing) {
    return packing == Packing::Planar ? Packing::Interleaved : Packing::Planar;
}

Strides pitched(const Shape& shape, Packing packing, Index row) {
    return packing == Packing::Planar ? Strides{0, row * shape.height, row, 1}
                                      : Strides{0, 1, row, shape.channels};
}

std::string layoutText(const char* buffer, Packing written) {
    return fmt::format("The {} holds {}", buffer,
                       written == Packing::Planar
                           ? "planar data (CHW) that is read as interleaved (HWC)."
                           : "interleaved data (HWC) that is read as planar (CHW).");
}

std::string indexCode(Packing packing) {
    return packing == Packing::Planar ? "index = (c * height + y) * width + x"
                                      : "index = (y * width + x) * channels + c";
}

} // namespace

std::optional<Rereading> rereadOutput(const Tensor& output) {
    const Shape& shape = output.shape();
    const Packing packing = shape.channels == 1 ? Packing::Interleaved : output.view().packing();
    const Tensor packed = Tensor::copyOf(output.view(), packing);
    const Tensor floats = asFloat(packed);
    const auto roughness = [&](Index apart) {
        return roughnessAt(floats.view().values<float>(), shape.values(), apart);
    };
    const Strides asRead = Strides::packed(shape, packing);
    const Strides other = Strides::packed(shape, otherPacking(packing));
    const double down = roughness(asRead.row);
    // Three rows of a plane are one interleaved row, so the steps along the rows decide this.
    if (shape.channels > 1 && roughness(other.row) + roughness(other.column) <
                                  kFarSmoother * (down + roughness(asRead.column))) {
        const Packing written = otherPacking(packing);
        return Rereading{restrided(packed, other), "wrong-layout", layoutText("output", written),
                         written == Packing::Planar
                             ? "output = buffer.reshape(channels, height, width)"
                             : "output = buffer.reshape(height, width, channels)"};
    }
    const Index bytes = bytesPerValue(output.type());
    Index pitch = asRead.row;
    double least = down;
    for (Index row = asRead.row + 1; row <= asRead.row + kLongestGapBytes / bytes; ++row) {
        // Of a pitch and its multiples, the first is the smoothest.
        if (const double tried = roughness(row); tried < least) {
            least = tried;
            pitch = row;
        }
    }
    const Tensor rows =
        least < kFarSmoother * down ? restrided(packed, pitched(shape, packing, pitch)) : Tensor();
    if (rows.empty())
        return std::nullopt;
    return Rereading{
        rows, "wrong-pitch",
        fmt::format("A wrong row pitch: the output's rows were written {} bytes apart, and are "
                    "read {} apart. Only its top {} rows are in the file, and those were checked.",
                    pitch * bytes, asRead.row * bytes, rows.shape().height),
        fmt::format("cudaMemcpy2D(host, {}, device, {}, {}, rows, cudaMemcpyDeviceToHost);",
                    asRead.row * bytes, pitch * bytes, asRead.row * bytes)};
}

std::optional<Rereading> rereadSource(const Tensor& source, int which) {
    const Shape& shape = source.shape();
    if (which < 2) {
        const Packing written = which == 0 ? Packing::Interleaved : Packing::Planar;
        if (shape.channels == 1)
            return std::nullopt;
        return Rereading{restrided(Tensor::copyOf(source.view(), written),
                                   Strides::packed(shape, otherPacking(written))),
                         "wrong-layout", layoutText("source", written), indexCode(written)};
    }
    constexpr std::array<Index, 7> kAlignments{4, 16, 32, 64, 128, 256, 512};
    const Index bytes = bytesPerValue(source.type());
    const Index tight = shape.width * shape.channels * bytes;
    const auto alignedBy = [&](int step) {
        return step < 0 ? tight : ceilDiv(tight, kAlignments[step]) * kAlignments[step];
    };
    const Index aligned = alignedBy(which / 2 - 1);
    if (aligned == alignedBy(which / 2 - 2))
        return std::nullopt;
    const Index written = which % 2 == 0 ? aligned : tight;
    const Index read = which % 2 == 0 ? tight : aligned;
    // The gaps, and what lies past the end, are taken to be zeros.
    std::vector<std::byte> buffer(aligned * shape.height);
    const auto over = [&](Index pitch) {
        return MutableTensorView{buffer.data(), source.type(), shape,
                                 pitched(shape, Packing::Interleaved, pitch / bytes)};
    };
    copyValues(source.view(), over(written));
    return Rereading{
        Tensor::copyOf(over(read), Packing::Interleaved), "wrong-pitch",
        fmt::format(
            "A wrong row pitch: the source's rows lie {} bytes apart, and are read {} apart.",
            written, read),
        fmt::format(
            "const auto* row = (const char*)source + y * {}; // the buffer's own pitch, in bytes",
            written)};
}

} // namespace warplens::explain
