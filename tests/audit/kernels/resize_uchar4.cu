// Style: graphics code, with vector types, small operators and sizes passed as int2.
#include <cuda_runtime.h>

namespace gfx {

__device__ __forceinline__ float4 toFloat4(uchar4 p) {
    return make_float4(p.x, p.y, p.z, p.w);
}

__device__ __forceinline__ float4 mix(float4 a, float4 b, float t) {
    return make_float4(a.x + t * (b.x - a.x), a.y + t * (b.y - a.y), a.z + t * (b.z - a.z),
                       a.w + t * (b.w - a.w));
}

__device__ __forceinline__ unsigned char toByte(float v) {
    return static_cast<unsigned char>(min(max(__float2int_rn(v), 0), 255));
}

__device__ __forceinline__ const uchar4* scanline(const uchar4* base, size_t pitchBytes, int y) {
    return reinterpret_cast<const uchar4*>(reinterpret_cast<const char*>(base) + y * pitchBytes);
}

__global__ void scaleRGBA(uchar4* output, size_t outputPitch, int2 outputSize, const uchar4* input,
                          size_t inputPitch, int2 inputSize) {
    const int2 p =
        make_int2(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y);
    if (p.x >= outputSize.x || p.y >= outputSize.y)
        return;

    float2 uv;
    uv.x = (p.x + 0.5f) * inputSize.x / outputSize.x - 0.5f;
    uv.y = (p.y + 0.5f) * inputSize.y / outputSize.y - 0.5f;
    uv = make_float2(fmaxf(uv.x, 0.0f), fmaxf(uv.y, 0.0f));
    uv = make_float2(fminf(uv.x, inputSize.x - 1.0f), fminf(uv.y, inputSize.y - 1.0f));

    const int2 lo = make_int2(static_cast<int>(uv.x), static_cast<int>(uv.y));
    const int2 hi = make_int2(min(lo.x + 1, inputSize.x - 1), min(lo.y + 1, inputSize.y - 1));
    const uchar4* above = scanline(input, inputPitch, lo.y);
    const uchar4* below = scanline(input, inputPitch, hi.y);

    const float4 a = mix(toFloat4(above[lo.x]), toFloat4(above[hi.x]), uv.x - lo.x);
    const float4 b = mix(toFloat4(below[lo.x]), toFloat4(below[hi.x]), uv.x - lo.x);
    const float4 c = mix(a, b, uv.y - lo.y);

    uchar4* line = reinterpret_cast<uchar4*>(reinterpret_cast<char*>(output) + p.y * outputPitch);
    line[p.x] = make_uchar4(toByte(c.x), toByte(c.y), toByte(c.z), toByte(c.w));
}

inline unsigned divUp(int n, unsigned d) {
    return (n + d - 1) / d;
}

cudaError_t scaleImage(uchar4* output, size_t outputPitch, int2 outputSize, const uchar4* input,
                       size_t inputPitch, int2 inputSize) {
    if (!input || !output)
        return cudaErrorInvalidValue;
    const dim3 threads(16, 16);
    const dim3 blocks(divUp(outputSize.x, threads.x), divUp(outputSize.y, threads.y));
    scaleRGBA<<<blocks, threads>>>(output, outputPitch, outputSize, input, inputPitch, inputSize);
    return cudaGetLastError();
}

} // namespace gfx
