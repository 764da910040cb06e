// Stands in for CUDA's headers where a kernel is built with the host's compiler. Every other header
// of the toolkit that is only a part of this one is written as an include of it.
#pragma once

// The source is rewritten after preprocessing, which has to leave these words in it.
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__
#define __managed__
#define __grid_constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_assume(condition) ((void)0)
#define CUDART_VERSION 12000
#define CUDA_VERSION 12000
#define CUDARTAPI

#include "cuda_runtime_calls.h"
#include "device_arithmetic.h"
#include "device_threads.h"

#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <utility>
