// Where cuDNN is not installed: the few types that helpers beside a kernel name.
#pragma once

#include <cuda_runtime.h>

enum cudnnStatus_t { CUDNN_STATUS_SUCCESS };
enum cudnnDataType_t { CUDNN_DATA_FLOAT, CUDNN_DATA_DOUBLE, CUDNN_DATA_HALF };
using cudnnHandle_t = struct cudnnContext*;
