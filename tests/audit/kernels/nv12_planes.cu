// Style: a video decoder's colour stage, with separate planes and a 2x2 quad for each thread.
#include <cuda_runtime.h>
#include <stdint.h>

namespace {

constexpr float KR = 0.2126f, KB = 0.0722f;
constexpr float KG = 1.0f - KR - KB;
constexpr float LUMA_FLOOR = 16.0f;
constexpr float LUMA_GAIN = 255.0f / 219.0f;
constexpr float CHROMA_GAIN = 255.0f / 224.0f;

__device__ inline uint8_t Pack(float value) {
    const int level = __float2int_rn(value);
    return (uint8_t)(level < 0 ? 0 : level > 255 ? 255 : level);
}

__global__ void Nv12ToRgbQuads(const uint8_t* luma, int lumaPitch, const uint8_t* chroma,
                               int chromaPitch, uint8_t* rgb, int rgbPitch, int quadsX,
                               int quadsY) {
    const int qx = blockIdx.x * blockDim.x + threadIdx.x;
    const int qy = blockIdx.y * blockDim.y + threadIdx.y;
    if (qx >= quadsX || qy >= quadsY) {
        return;
    }

    const uint8_t* pair = chroma + (size_t)qy * chromaPitch + 2 * qx;
    const float cb = (pair[0] - 128) * CHROMA_GAIN;
    const float cr = (pair[1] - 128) * CHROMA_GAIN;
    const float dr = 2.0f * (1.0f - KR) * cr;
    const float db = 2.0f * (1.0f - KB) * cb;
    const float dg = -(KR * dr + KB * db) / KG;

    for (int line = 2 * qy; line < 2 * qy + 2; ++line) {
        const uint8_t* in = luma + (size_t)line * lumaPitch + 2 * qx;
        uint8_t* out = rgb + (size_t)line * rgbPitch + 6 * qx;
        for (int i = 0; i < 2; ++i) {
            const float y = (in[i] - LUMA_FLOOR) * LUMA_GAIN;
            *out++ = Pack(y + dr);
            *out++ = Pack(y + dg);
            *out++ = Pack(y + db);
        }
    }
}

} // namespace

cudaError_t ConvertNv12ToRgb24(const uint8_t* yPlane, int yPitch, const uint8_t* uvPlane,
                               int uvPitch, uint8_t* rgb, int rgbPitch, int width, int height,
                               cudaStream_t stream) {
    if ((width | height) & 1) {
        return cudaErrorInvalidValue;
    }
    const int quadsX = width / 2, quadsY = height / 2;
    Nv12ToRgbQuads<<<dim3((quadsX + 31) / 32, (quadsY + 1) / 2), dim3(32, 2), 0, stream>>>(
        yPlane, yPitch, uvPlane, uvPitch, rgb, rgbPitch, quadsX, quadsY);
    return cudaGetLastError();
}
