// Style: a detector's deployment code, with one launcher, snake case and a pitched source.
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

struct content_box {
    int left, top, width, height;
};

__global__ void letterbox_kernel(const uint8_t* __restrict__ src, int src_w, int src_h,
                                 size_t src_pitch, float* __restrict__ dst, int dst_w, int dst_h,
                                 content_box box, float pad_value) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= dst_w || y >= dst_h)
        return;

    const size_t plane = (size_t)dst_w * dst_h;
    float* out = dst + (size_t)y * dst_w + x;
    const int bx = x - box.left;
    const int by = y - box.top;
    if (bx < 0 || by < 0 || bx >= box.width || by >= box.height) {
        out[0] = out[plane] = out[2 * plane] = pad_value / 255.0f;
        return;
    }

    float fx = (bx + 0.5f) * src_w / box.width - 0.5f;
    float fy = (by + 0.5f) * src_h / box.height - 0.5f;
    fx = fminf(fmaxf(fx, 0.0f), src_w - 1.0f);
    fy = fminf(fmaxf(fy, 0.0f), src_h - 1.0f);
    const int x0 = (int)fx, x1 = min(x0 + 1, src_w - 1);
    const int y0 = (int)fy, y1 = min(y0 + 1, src_h - 1);
    const float ax = fx - x0, ay = fy - y0;

    const uint8_t* row0 = src + y0 * src_pitch;
    const uint8_t* row1 = src + y1 * src_pitch;
#pragma unroll
    for (int c = 0; c < 3; ++c) {
        const float upper = row0[3 * x0 + c] * (1.0f - ax) + row0[3 * x1 + c] * ax;
        const float lower = row1[3 * x0 + c] * (1.0f - ax) + row1[3 * x1 + c] * ax;
        out[c * plane] = rintf(upper * (1.0f - ay) + lower * ay) / 255.0f;
    }
}

cudaError_t launch_letterbox(const uint8_t* d_src, int src_w, int src_h, size_t src_pitch,
                             float* d_dst, int dst_w, int dst_h, uint8_t pad_value,
                             cudaStream_t stream) {
    const double ratio = std::min((double)dst_w / src_w, (double)dst_h / src_h);
    content_box box;
    box.width = std::max(1, (int)std::nearbyint(src_w * ratio));
    box.height = std::max(1, (int)std::nearbyint(src_h * ratio));
    box.left = (dst_w - box.width) / 2;
    box.top = (dst_h - box.height) / 2;

    const dim3 block(32, 8);
    const dim3 grid((dst_w + block.x - 1) / block.x, (dst_h + block.y - 1) / block.y);
    letterbox_kernel<<<grid, block, 0, stream>>>(d_src, src_w, src_h, src_pitch, d_dst, dst_w,
                                                 dst_h, box, pad_value);
    return cudaGetLastError();
}
