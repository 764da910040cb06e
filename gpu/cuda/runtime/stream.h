#pragma once

struct CUstream_st;

namespace warplens::cuda {

/// A `cudaStream_t`, for headers that must compile without the CUDA toolkit.
using Stream = CUstream_st*;

} // namespace warplens::cuda
