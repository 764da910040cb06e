// The kernel that people write by hand: one thread for each output pixel, in blocks of 32×8, with
// all steps fused. pipeline_peers.py compiles it anew for each kind of job, so it pays for nothing
// that the job does not need. These are defined there:
//
//     FORMAT    0 RGB, 1 NV12, 2 NV21, 3 I420, 4 YUYV, 5 UYVY, 6 P010
//     TAPS      0 to copy, or 1, 2 or 4 on each axis
//     MATRICES  0 for one affine matrix, 1 for one for each item, 2 for one homography
//     CLAMPS    1 for a resize, which repeats the edge, and 0 for a warp, which blends in the fill
//     TYPE      0 uint8, 1 int8, 2 float16, 3 bfloat16, 4 float32
//     PLANAR    1 for NCHW, and 0 for NHWC

struct Job {
    const unsigned char* source;
    void* output;
    const float* matrices;
    const int* origins;
    long long itemBytes;
    int pitch, width, height, outputWidth, outputHeight;
    int left, top, right, bottom;
    float matrix[9];
    float scale[3], offset[3];
    float fill;
    int reverses;
};

__device__ float3 pixelAt(const Job& job, const unsigned char* image, int x, int y) {
    const unsigned char* row = image + y * job.pitch;
#if FORMAT == 0
    return make_float3(row[3 * x], row[3 * x + 1], row[3 * x + 2]);
#else
#if FORMAT <= 2
    const unsigned char* pair = image + (job.height + y / 2) * job.pitch + (x & ~1);
    const float luma = row[x], u = pair[FORMAT - 1], v = pair[2 - FORMAT];
#elif FORMAT == 3
    const unsigned char* us = image + job.height * job.pitch + y / 2 * (job.pitch / 2) + x / 2;
    const float luma = row[x], u = us[0], v = us[job.height / 2 * (job.pitch / 2)];
#elif FORMAT <= 5
    const unsigned char* group = row + 2 * (x & ~1);
    const float luma = row[2 * x + FORMAT - 4], u = group[5 - FORMAT], v = group[7 - FORMAT];
#else
    const unsigned short* pair =
        (const unsigned short*)(image + (job.height + y / 2) * job.pitch) + (x & ~1);
    const float luma = ((const unsigned short*)row)[x] / 256.0F, u = pair[0] / 256.0F,
                v = pair[1] / 256.0F;
#endif
    const auto byte = [](float value) { return fminf(fmaxf(value, 0), 255); };
    const float grey = 1.164F * (luma - 16);
    return make_float3(byte(grey + 1.596F * (v - 128)),
                       byte(grey - 0.392F * (u - 128) - 0.813F * (v - 128)),
                       byte(grey + 2.017F * (u - 128)));
#endif
}

__device__ float3 tapAt(const Job& job, const unsigned char* image, int x, int y) {
#if CLAMPS
    return pixelAt(job, image, min(max(x, 0), job.width - 1), min(max(y, 0), job.height - 1));
#else
    return x >= 0 && y >= 0 && x < job.width && y < job.height
               ? pixelAt(job, image, x, y)
               : make_float3(job.fill, job.fill, job.fill);
#endif
}

__device__ float weightOf(int tap, float a) {
    if (TAPS == 2)
        return tap == 0 ? 1 - a : a;
    const float d = fabsf(tap - 1 - a);
    return tap == 1 || tap == 2 ? (1.25F * d - 2.25F) * d * d + 1
                                : ((-0.75F * d + 3.75F) * d - 6) * d + 3;
}

__device__ float3 sampleAt(const Job& job, const unsigned char* image, int x, int y) {
    const float* m = MATRICES == 1 ? job.matrices + 6 * blockIdx.z : job.matrix;
    float u = m[0] * x + m[1] * y + m[2];
    float v = m[3] * x + m[4] * y + m[5];
    if (MATRICES == 2) {
        const float scale = 1 / (m[6] * x + m[7] * y + m[8]);
        u *= scale;
        v *= scale;
    }
    if (TAPS == 1)
        return tapAt(job, image, floorf(u + 0.5F), floorf(v + 0.5F));
    const int left = floorf(u), top = floorf(v), before = TAPS / 2 - 1;
    float3 sum{};
#pragma unroll
    for (int j = 0; j < TAPS; ++j) {
#pragma unroll
        for (int i = 0; i < TAPS; ++i) {
            const float3 tap = tapAt(job, image, left + i - before, top + j - before);
            const float weight = weightOf(i, u - left) * weightOf(j, v - top);
            sum = {sum.x + weight * tap.x, sum.y + weight * tap.y, sum.z + weight * tap.z};
        }
    }
    return sum;
}

__device__ void store(void* output, long long index, float value) {
#if TYPE == 0
    ((unsigned char*)output)[index] = fminf(fmaxf(value + 0.5F, 0), 255);
#elif TYPE == 1
    ((signed char*)output)[index] = __float2int_rn(fminf(fmaxf(value, -128), 127));
#elif TYPE == 2
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(((unsigned short*)output)[index]) : "f"(value));
#elif TYPE == 3
    const unsigned bits = __float_as_uint(value);
    ((unsigned short*)output)[index] = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
#else
    ((float*)output)[index] = value;
#endif
}

extern "C" __global__ void plain(const __grid_constant__ Job job) {
    const int x = blockIdx.x * 32 + threadIdx.x;
    const int y = blockIdx.y * 8 + threadIdx.y;
    if (x >= job.outputWidth || y >= job.outputHeight)
        return;
    const unsigned char* image = job.source + blockIdx.z * job.itemBytes;
    float3 pixel = make_float3(job.fill, job.fill, job.fill);
    if (TAPS == 0 && job.origins)
        pixel = pixelAt(job, image, x + job.origins[2 * blockIdx.z],
                        y + job.origins[2 * blockIdx.z + 1]);
    else if (x >= job.left && y >= job.top && x < job.right && y < job.bottom)
        pixel =
            TAPS == 0 ? pixelAt(job, image, x - job.left, y - job.top) : sampleAt(job, image, x, y);

    const float values[3] = {job.reverses ? pixel.z : pixel.x, pixel.y,
                             job.reverses ? pixel.x : pixel.z};
    const int area = job.outputWidth * job.outputHeight;
    const int at = y * job.outputWidth + x;
#pragma unroll
    for (int c = 0; c < 3; ++c)
        store(job.output, 3LL * area * blockIdx.z + (PLANAR ? c * area + at : 3 * at + c),
              values[c] * job.scale[c] + job.offset[c]);
}
