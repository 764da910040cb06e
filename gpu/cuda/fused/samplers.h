#pragma once

#include "gpu/cuda/fused/filter_sampler.h"
#include "gpu/cuda/fused/four_tap_sampler.h"
#include "gpu/cuda/fused/near_samplers.h"
#include "gpu/cuda/fused/warp_sampler.h"
#include "gpu/cuda/fused/word_filter_sampler.h"

namespace warplens::cuda {

/// Calls `visit` with a std::type_identity of the sampler.
template <class Visitor>
void withSampler(SamplerKind kind, const Visitor& visit) {
    switch (kind) {
    case SamplerKind::Nearest: return visit(std::type_identity<NearestSampler>{});
    case SamplerKind::TwoTaps: return visit(std::type_identity<TwoTapSampler>{});
    case SamplerKind::WholeFourTaps: return visit(std::type_identity<FourTapSampler<int>>{});
    case SamplerKind::FloatFourTaps: return visit(std::type_identity<FourTapSampler<float>>{});
    case SamplerKind::WordFilter: return visit(std::type_identity<WordFilterSampler>{});
    case SamplerKind::WholeFilter: return visit(std::type_identity<FilterSampler<int>>{});
    case SamplerKind::FloatFilter: return visit(std::type_identity<FilterSampler<float>>{});
    case SamplerKind::NearestWarp: return visit(std::type_identity<WarpSampler<1>>{});
    case SamplerKind::BilinearWarp: return visit(std::type_identity<WarpSampler<2>>{});
    case SamplerKind::BicubicWarp: return visit(std::type_identity<WarpSampler<4>>{});
    }
}

} // namespace warplens::cuda
