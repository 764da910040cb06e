// Style: a tuned kernel, whose block works out its filter weights once in shared memory.
#include <cuda_runtime.h>

#define BX 16
#define BY 16

struct Filter4 {
    float wgt[4];
};

__device__ static float keys(float d) {
    const float a = -0.75f;
    if (d <= 1.0f)
        return ((a + 2.0f) * d - (a + 3.0f)) * d * d + 1.0f;
    return a * (((d - 5.0f) * d + 8.0f) * d - 4.0f);
}

__device__ static double centre_of(int o, int n_in, int n_out) {
    return (o + 0.5) * n_in / n_out - 0.5;
}

__device__ static void build_filter(Filter4* f, int o, int n_in, int n_out) {
    const double centre = centre_of(o, n_in, n_out);
    const float frac = (float)(centre - floor(centre));
#pragma unroll
    for (int k = 0; k < 4; k++)
        f->wgt[k] = keys(fabsf(frac - (k - 1)));
}

__device__ static int clampi(int i, int n) {
    return min(max(i, 0), n - 1);
}

__global__ void bicubic_u8(const unsigned char* __restrict__ in, unsigned char* __restrict__ out,
                           int iw, int ih, int ow, int oh, int nch) {
    __shared__ Filter4 s_horz[BX];
    __shared__ Filter4 s_vert[BY];

    const int tx = threadIdx.x, ty = threadIdx.y;
    const int ox = blockIdx.x * BX + tx, oy = blockIdx.y * BY + ty;
    if (ty == 0)
        build_filter(&s_horz[tx], ox, iw, ow);
    if (ty == BY - 1)
        build_filter(&s_vert[tx], blockIdx.y * BY + tx, ih, oh);
    __syncthreads();
    if (ox >= ow || oy >= oh)
        return;

    const int sx = (int)floor(centre_of(ox, iw, ow)) - 1;
    const int sy = (int)floor(centre_of(oy, ih, oh)) - 1;
    for (int ch = 0; ch < nch; ch++) {
        float acc = 0.0f;
        for (int j = 0; j < 4; j++) {
            const unsigned char* line = in + (size_t)clampi(sy + j, ih) * iw * nch + ch;
            float partial = 0.0f;
            for (int i = 0; i < 4; i++)
                partial += s_horz[tx].wgt[i] * line[clampi(sx + i, iw) * nch];
            acc += s_vert[ty].wgt[j] * partial;
        }
        acc = fminf(fmaxf(acc, 0.0f), 255.0f);
        out[((size_t)oy * ow + ox) * nch + ch] = (unsigned char)(int)rintf(acc);
    }
}

void resize_bicubic(const unsigned char* d_in, unsigned char* d_out, int in_width, int in_height,
                    int out_width, int out_height, int channels) {
    static_assert(BX == BY, "one row of threads builds the vertical filters");
    dim3 nblocks((out_width + BX - 1) / BX, (out_height + BY - 1) / BY);
    bicubic_u8<<<nblocks, dim3(BX, BY)>>>(d_in, d_out, in_width, in_height, out_width, out_height,
                                          channels);
}
