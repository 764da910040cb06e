// Where TensorRT is not installed: the few types that helpers beside a kernel name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuda_runtime_api.h>

namespace nvinfer1 {

enum class DataType : std::int32_t {
    kFLOAT,
    kHALF,
    kINT8,
    kINT32,
    kBOOL,
    kUINT8,
    kFP8,
    kBF16,
    kINT64
};

struct Dims {
    static constexpr std::int32_t MAX_DIMS = 8;
    std::int32_t nbDims;
    std::int64_t d[MAX_DIMS];
};

class ICudaEngine;
class IExecutionContext;
class IRuntime;

} // namespace nvinfer1
