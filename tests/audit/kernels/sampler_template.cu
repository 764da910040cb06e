// Style: an inference engine's plugin, with templates, scoped enums and a shape struct.
#include <cuda_runtime.h>

enum class Interpolation { Nearest, Bilinear, Bicubic };
enum class Padding { Zeros, Border, Reflection };

struct Shape4 {
    int n, c, h, w;
};

struct Axis {
    int size;
    Padding padding;
    bool alignCorners;

    __device__ float unnormalize(float g) const {
        if (alignCorners)
            return __fmul_rn((g + 1.f) / 2.f, size - 1);
        return (__fmul_rn(g + 1.f, size) - 1.f) / 2.f;
    }

    __device__ float pad(float x) const {
        if (padding == Padding::Zeros)
            return x;
        if (padding == Padding::Reflection) {
            const float low = alignCorners ? 0.f : -0.5f;
            const float period = 2.f * (size - 1) - 4.f * low;
            const float phase = fmodf(fabsf(x - low), period);
            x = fminf(phase, period - phase) + low;
        }
        return fminf(fmaxf(x, 0.f), size - 1.f);
    }

    __device__ bool contains(float x) const { return x >= 0.f && x < size; }
};

__device__ inline float cubicWeight(float t) {
    constexpr float A = -0.75f;
    t = fabsf(t);
    return t <= 1.f ? ((A + 2.f) * t - (A + 3.f)) * t * t + 1.f
                    : ((A * t - 5.f * A) * t + 8.f * A) * t - 4.f * A;
}

template <typename T>
__device__ float tap(const T* plane, Axis ax, Axis ay, float x, float y) {
    if (!ax.contains(x) || !ay.contains(y))
        return 0.f;
    return static_cast<float>(plane[static_cast<int>(y) * ax.size + static_cast<int>(x)]);
}

template <typename T, Interpolation Mode>
__global__ void gridSampleKernel(T* output, const T* input, const T* grid, Shape4 out, Axis ax,
                                 Axis ay) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    const int area = out.h * out.w;
    if (index >= out.n * area)
        return;
    const int n = index / area;
    float x = ax.unnormalize(grid[2 * index]);
    float y = ay.unnormalize(grid[2 * index + 1]);
    if constexpr (Mode != Interpolation::Bicubic) {
        x = ax.pad(x);
        y = ay.pad(y);
    }
    for (int c = 0; c < out.c; ++c) {
        const T* plane = input + static_cast<size_t>(n * out.c + c) * ay.size * ax.size;
        float value = 0.f;
        if constexpr (Mode == Interpolation::Nearest) {
            value = tap(plane, ax, ay, nearbyintf(x), nearbyintf(y));
        } else if constexpr (Mode == Interpolation::Bilinear) {
            const float x0 = floorf(x), y0 = floorf(y), tx = x - x0, ty = y - y0;
            for (int j = 0; j < 2; ++j)
                for (int i = 0; i < 2; ++i)
                    value += (i ? tx : 1.f - tx) * (j ? ty : 1.f - ty) *
                             tap(plane, ax, ay, x0 + i, y0 + j);
        } else {
            const float x0 = floorf(x), y0 = floorf(y);
            for (int j = -1; j < 3; ++j)
                for (int i = -1; i < 3; ++i)
                    value += cubicWeight(x - x0 - i) * cubicWeight(y - y0 - j) *
                             tap(plane, ax, ay, ax.pad(x0 + i), ay.pad(y0 + j));
        }
        output[static_cast<size_t>(n * out.c + c) * area + index % area] = static_cast<T>(value);
    }
}

template <typename T>
void gridSample(T* output, const T* input, const T* grid, Shape4 inputShape, int outputHeight,
                int outputWidth, Interpolation interpolation, Padding padding, bool alignCorners,
                cudaStream_t stream) {
    const Shape4 out{inputShape.n, inputShape.c, outputHeight, outputWidth};
    const Axis ax{inputShape.w, padding, alignCorners}, ay{inputShape.h, padding, alignCorners};
    const int blocks = (out.n * out.h * out.w + 127) / 128;
    if (interpolation == Interpolation::Nearest)
        gridSampleKernel<T, Interpolation::Nearest>
            <<<blocks, 128, 0, stream>>>(output, input, grid, out, ax, ay);
    else if (interpolation == Interpolation::Bilinear)
        gridSampleKernel<T, Interpolation::Bilinear>
            <<<blocks, 128, 0, stream>>>(output, input, grid, out, ax, ay);
    else
        gridSampleKernel<T, Interpolation::Bicubic>
            <<<blocks, 128, 0, stream>>>(output, input, grid, out, ax, ay);
}

template void gridSample<float>(float*, const float*, const float*, Shape4, int, int, Interpolation,
                                Padding, bool, cudaStream_t);
