// Style: an older Visual Studio project, with constant memory and a launch macro.
#include "cuda_runtime.h"
#include "device_launch_parameters.h"

#define TILE_DIM 16

// clang-format off
#define LAUNCH_TILED(kernel, w, h, ...) \
    kernel << <dim3(((w) + TILE_DIM - 1) / TILE_DIM, ((h) + TILE_DIM - 1) / TILE_DIM), \
               dim3(TILE_DIM, TILE_DIM) >> > (__VA_ARGS__)
// clang-format on

__constant__ float c_Mean[3];
__constant__ float c_Std[3];

__global__ void RotateNormalizeKernel(float* Tensor, const float* Image, int Width, int Height) {
    __shared__ float Tile[3][TILE_DIM][TILE_DIM + 1];

    int X = blockIdx.x * TILE_DIM + threadIdx.x;
    int Y = blockIdx.y * TILE_DIM + threadIdx.y;
    if (X < Width && Y < Height) {
        for (int C = 0; C < 3; C++) {
            Tile[C][threadIdx.y][threadIdx.x] = Image[(Y * Width + X) * 3 + C];
        }
    }
    __syncthreads();

    X = blockIdx.x * TILE_DIM + threadIdx.y;
    Y = blockIdx.y * TILE_DIM + threadIdx.x;
    if (X < Width && Y < Height) {
        int OutRow = X;
        int OutCol = Height - 1 - Y;
        for (int C = 0; C < 3; C++) {
            float Value = Tile[C][threadIdx.x][threadIdx.y];
            Tensor[(C * Width + OutRow) * Height + OutCol] = (Value - c_Mean[C]) / c_Std[C];
        }
    }
}

bool RotateAndNormalize(float* DevTensor, const float* DevImage, int ImageWidth, int ImageHeight,
                        const float Mean[3], const float Std[3]) {
    if (cudaMemcpyToSymbol(c_Mean, Mean, 3 * sizeof(float)) != cudaSuccess)
        return false;
    if (cudaMemcpyToSymbol(c_Std, Std, 3 * sizeof(float)) != cudaSuccess)
        return false;

    LAUNCH_TILED(RotateNormalizeKernel, ImageWidth, ImageHeight, DevTensor, DevImage, ImageWidth,
                 ImageHeight);
    return cudaDeviceSynchronize() == cudaSuccess;
}
