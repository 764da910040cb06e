#include "gpu/core/parallel.h"
#include "gpu/cpu/passes.h"
#include "gpu/cpu/rounding.h"

namespace warplens::cpu {
namespace {

/// One row of a chroma plane, at the full resolution. A blend is in sixteenths.
template <class In, bool Blends>
class ChromaRow {
public:
    ChromaRow(const YuvDecode& decode, const YuvPlane& plane, Index y)
        : m_step(plane.column), m_last(decode.size.width / 2 - 1),
          m_sitsLeft(decode.chroma == ChromaReading::BlendedFromLeft) {
        const bool isShared = halvesRows(decode.format);
        m_near = plane.row<In>(isShared ? y / 2 : y);
        m_far = isShared ? plane.row<In>(neighbourOf(y, decode.size.height / 2 - 1)) : m_near;
    }

    [[nodiscard]] int at(Index x) const {
        if constexpr (!Blends)
            return sampleOf(m_near[x / 2 * m_step]);
        const auto column = [&](Index i) {
            return 3 * sampleOf(m_near[i * m_step]) + sampleOf(m_far[i * m_step]);
        };
        const int share = !m_sitsLeft ? 1 : x % 2 == 0 ? 0 : 2;
        return (4 - share) * column(x / 2) + share * column(neighbourOf(x, m_last));
    }

    static int sampleOf(In stored) {
        return stored >> (sizeof(In) == 2 ? unusedBitsOf(YuvFormat::P010) : 0);
    }

private:
    /// The second nearest sample to a pixel.
    static Index neighbourOf(Index pixel, Index last) {
        return std::clamp<Index>(pixel / 2 + (pixel % 2 == 0 ? -1 : 1), 0, last);
    }

    const In* m_near;
    const In* m_far;
    Index m_step;
    Index m_last;
    bool m_sitsLeft;
};

template <class In, class Out, bool Blends>
void decodeRows(const YuvPlanes& planes, const YuvDecode& given, const Region& region,
                const MutableTensorView& output) {
    using Sum = std::conditional_t<Blends || sizeof(In) == 2, std::int64_t, std::int32_t>;
    constexpr int kParts = Blends ? 16 : 1;
    constexpr int kBits = YuvDecode::kBits + (Blends ? 4 : 0);
    parallelRows(output.shape, [&](Index, Index row) {
        // Copies, which the compiler knows that no store can change.
        const YuvDecode decode = given;
        const Strides strides = output.strides;
        const Region part = region;
        const Index lumaStep = planes.y.column;
        const In* lumas = planes.y.row<In>(part.pixelY(row));
        const ChromaRow<In, Blends> us(decode, planes.u, part.pixelY(row));
        const ChromaRow<In, Blends> vs(decode, planes.v, part.pixelY(row));
        Out* out = output.values<Out>() + output.offset(0, 0, row, 0);
        for (Index column = 0; column < part.width; ++column, out += strides.column) {
            const Index x = part.pixelX(column);
            const int luma =
                std::max(us.sampleOf(lumas[x * lumaStep]), decode.leastLuma) - decode.lumaZero;
            const Sum grey = Sum{decode.luma} * luma * kParts + (Sum{1} << (kBits - 1));
            const Sum u = us.at(x) - decode.chromaZero * kParts;
            const Sum v = vs.at(x) - decode.chromaZero * kParts;
            out[0] = saturated<Out>((grey + decode.redFromV * v) >> kBits);
            out[strides.channel] =
                saturated<Out>((grey + decode.greenFromU * u + decode.greenFromV * v) >> kBits);
            out[2 * strides.channel] = saturated<Out>((grey + decode.blueFromU * u) >> kBits);
        }
    });
}

} // namespace

void decodeYuv(const YuvPlanes& planes, const YuvDecode& decode, const Region& region,
               const MutableTensorView& output) {
    const auto decodeAs = [&]<class In, class Out>(In, Out) {
        if (decode.chroma == ChromaReading::Nearest)
            decodeRows<In, Out, false>(planes, decode, region, output);
        else
            decodeRows<In, Out, true>(planes, decode, region, output);
    };
    if (decode.format != YuvFormat::P010)
        decodeAs(std::uint8_t{}, std::uint8_t{});
    else if (output.type == PixelType::U8)
        decodeAs(std::uint16_t{}, std::uint8_t{});
    else
        decodeAs(std::uint16_t{}, std::uint16_t{});
}

} // namespace warplens::cpu
