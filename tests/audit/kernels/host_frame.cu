// Style: an inference demo, with global staging buffers, a check macro and a flat launch.
#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call)                                                                                \
    do {                                                                                           \
        cudaError_t status = (call);                                                               \
        if (status != cudaSuccess) {                                                               \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(status));        \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

static unsigned char* g_pinned = nullptr;
static unsigned char* g_device = nullptr;
static size_t g_capacity = 0;

__global__ void blobKernel(const unsigned char* img, int imgW, int imgH, float* blob, int netW,
                           int netH, float step, float originX, float originY) {
    int tid = blockDim.x * blockIdx.x + threadIdx.x;
    int area = netW * netH;
    if (tid >= area)
        return;

    const float gray = 114.f;
    float u = originX + step * (tid % netW);
    float v = originY + step * (tid / netW);
    float px[3] = {gray, gray, gray};
    if (u > -1.f && u < imgW && v > -1.f && v < imgH) {
        int left = (int)floorf(u);
        int top = (int)floorf(v);
        px[0] = px[1] = px[2] = 0.f;
        for (int k = 0; k < 4; k++) {
            int col = left + (k & 1);
            int row = top + (k >> 1);
            float weight = (1.f - fabsf(u - col)) * (1.f - fabsf(v - row));
            bool inside = col >= 0 && col < imgW && row >= 0 && row < imgH;
            for (int c = 0; c < 3; c++)
                px[c] += weight * (inside ? img[(row * imgW + col) * 3 + c] : gray);
        }
    }
    for (int c = 0; c < 3; c++)
        blob[c * area + tid] = px[2 - c] / 255.f;
}

void preprocessDestroy() {
    CHECK(cudaFreeHost(g_pinned));
    CHECK(cudaFree(g_device));
    g_pinned = g_device = nullptr;
    g_capacity = 0;
}

void preprocessInit(int maxPixels) {
    g_capacity = (size_t)maxPixels * 3;
    CHECK(cudaMallocHost((void**)&g_pinned, g_capacity));
    CHECK(cudaMalloc((void**)&g_device, g_capacity));
}

void preprocessFrame(const unsigned char* hostFrame, int frameW, int frameH, float* inputBlob,
                     int netW, int netH, cudaStream_t stream) {
    size_t bytes = (size_t)frameW * frameH * 3;
    if (bytes > g_capacity) {
        fprintf(stderr, "frame of %zu bytes exceeds the staging buffer\n", bytes);
        abort();
    }
    CHECK(cudaStreamSynchronize(stream));
    memcpy(g_pinned, hostFrame, bytes);
    CHECK(cudaMemcpyAsync(g_device, g_pinned, bytes, cudaMemcpyHostToDevice, stream));

    double step = fmax((double)frameW / netW, (double)frameH / netH);
    double originX = 0.5 * (frameW - 1) - 0.5 * (netW - 1) * step;
    double originY = 0.5 * (frameH - 1) - 0.5 * (netH - 1) * step;

    int threads = 256;
    int blocks = (netW * netH + threads - 1) / threads;
    blobKernel<<<blocks, threads, 0, stream>>>(g_device, frameW, frameH, inputBlob, netW, netH,
                                               (float)step, (float)originX, (float)originY);
    CHECK(cudaGetLastError());
}
