// Where cuBLAS is not installed: the few types that helpers beside a kernel name.
#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime.h>

enum cublasStatus_t { CUBLAS_STATUS_SUCCESS };
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T };
using cublasHandle_t = struct cublasContext*;
