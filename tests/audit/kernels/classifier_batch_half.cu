// Style: a serving library in modern C++, with a settings struct and a batch on the grid's z axis.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

namespace serving::vision {

struct PreprocessOptions {
    int target_height = 224;
    int target_width = 224;
    float mean[3] = {0.485f, 0.456f, 0.406f};
    float stddev[3] = {0.229f, 0.224f, 0.225f};
};

namespace {

constexpr int kChannels = 3;
constexpr int kTile = 16;

struct Taps {
    int first;
    int second;
    float weight;
};

__device__ Taps ComputeTaps(int index, float scale, int extent) {
    const float position = fminf(fmaxf(scale * (index + 0.5f) - 0.5f, 0.0f), extent - 1.0f);
    const int first = static_cast<int>(position);
    const int second = first < extent - 1 ? first + 1 : first;
    return {first, second, position - first};
}

__global__ void __launch_bounds__(256)
    ResizeNormalizeKernel(const std::uint8_t* images, int height, int width, float scale_y,
                          float scale_x, PreprocessOptions options, __half* tensor) {
    const int ox = blockIdx.x * kTile + threadIdx.x;
    const int oy = blockIdx.y * kTile + threadIdx.y;
    const std::size_t item = blockIdx.z;
    if (ox >= options.target_width || oy >= options.target_height) {
        return;
    }

    const auto [x0, x1, wx] = ComputeTaps(ox, scale_x, width);
    const auto [y0, y1, wy] = ComputeTaps(oy, scale_y, height);
    const std::uint8_t* image = images + item * height * width * kChannels;
    const std::size_t area = static_cast<std::size_t>(options.target_height) * options.target_width;
    const std::size_t pixel = static_cast<std::size_t>(oy) * options.target_width + ox;

    for (int c = 0; c < kChannels; ++c) {
        const auto load = [&](int y, int x) -> float {
            return __ldg(image + (static_cast<std::size_t>(y) * width + x) * kChannels + c);
        };
        const float value = (1.0f - wy) * ((1.0f - wx) * load(y0, x0) + wx * load(y0, x1)) +
                            wy * ((1.0f - wx) * load(y1, x0) + wx * load(y1, x1));
        const float normalized = (value / 255.0f - options.mean[c]) / options.stddev[c];
        tensor[(item * kChannels + c) * area + pixel] = __float2half(normalized);
    }
}

} // namespace

bool PreprocessBatch(cudaStream_t stream, const std::uint8_t* images, int batch_size, int height,
                     int width, const PreprocessOptions& options, __half* tensor) {
    const float scale_y = static_cast<float>(height) / options.target_height;
    const float scale_x = static_cast<float>(width) / options.target_width;
    const dim3 grid((options.target_width + kTile - 1) / kTile,
                    (options.target_height + kTile - 1) / kTile, batch_size);
    ResizeNormalizeKernel<<<grid, dim3(kTile, kTile), 0, stream>>>(images, height, width, scale_y,
                                                                   scale_x, options, tensor);
    return cudaPeekAtLastError() == cudaSuccess;
}

} // namespace serving::vision
