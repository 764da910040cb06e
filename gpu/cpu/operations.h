// The operations behind cpu::run. Their arguments are already validated.
#pragma once

#include "gpu/core/operation.h"
#include "gpu/cpu/lattice.h"

namespace warplens::cpu {

void evaluate(const TensorView& source, const Warp& warp, const Region& region,
              const MutableTensorView& output);
/// Each pixel has the bits that it has in the lattice's region.
void evaluate(const TensorView& source, const Warp& warp, const Lattice& lattice,
              const MutableTensorView& output);
void evaluate(const TensorView& source, const GridSample& sample, const Region& region,
              const MutableTensorView& output);
void evaluate(const TensorView& source, const TileBatch& batch, const Region& region,
              const MutableTensorView& output);
void evaluate(const TensorView& source, const TileSheet& sheet, const Region& region,
              const MutableTensorView& output);

void warpAsOpenCv4(const TensorView& source, const Warp& warp, const Lattice& lattice,
                   const MutableTensorView& output);

/// False, with nothing written, for a warp that it does not suit.
bool tryByteWarp(const TensorView& source, const Warp& warp, const Region& region,
                 const MutableTensorView& output);
/// The same for one item, on the calling thread.
bool tryByteWarp(const TensorView& source, const Warp& warp, const Lattice& lattice,
                 const MutableTensorView& output);

} // namespace warplens::cpu
