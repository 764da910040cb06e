// The passes that only pipelines have. They are plain loops, which the compiler vectorises.
#pragma once

#include "gpu/cpu/lattice.h"
#include "gpu/cpu/row_source.h"

namespace warplens::cpu {

/// The source and the tables must outlast it.
std::unique_ptr<BandResizer> makeResizer(RowSource& source, const Separable& separable);
/// Both views are already oriented.
void resample(const TensorView& input, const Separable& separable, const MutableTensorView& output);
void changeValues(const TensorView& input, const ValueChange& change,
                  const MutableTensorView& output);
void decodeYuv(const YuvPlanes& planes, const YuvDecode& decode, const Region& region,
               const MutableTensorView& output);
void warpPerspective(const TensorView& source, const Perspective& warp, const Lattice& lattice,
                     const MutableTensorView& output);

} // namespace warplens::cpu
