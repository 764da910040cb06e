// Style: research code, with terse names, integer modes and a grid-stride loop.
#include <cuda_runtime.h>

__device__ float unn(float g, int n, int ac) {
    float t = __fmul_rn(g + 1, .5f * (n - ac));
    return ac ? t : t - .5f;
}

__device__ float pd(float p, int n, int pm, int ac) {
    if (pm == 2) {
        float o = ac ? 0 : .5f, L = 2 * (n - ac);
        p = fmodf(fabsf(p + o), L);
        p = fminf(p, L - p) - o;
    }
    return pm ? fminf(fmaxf(p, 0), n - 1) : p;
}

__device__ float ld(const float* p, float u, float v, int H, int W) {
    return u >= 0 && u < W && v >= 0 && v < H ? p[(int)v * W + (int)u] : 0;
}

__device__ void cw(float t, float* k) {
    float s = 1 - t;
    k[0] = -.75f * t * s * s;
    k[1] = (1.25f * t - 2.25f) * t * t + 1;
    k[2] = (1.25f * s - 2.25f) * s * s + 1;
    k[3] = -.75f * s * t * t;
}

__global__ void gs_k(int tot, const float* x, const float* g, float* y, int C, int H, int W, int P,
                     int im, int pm, int ac) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < tot; i += gridDim.x * blockDim.x) {
        int nc = i / P, n = nc / C;
        const float* p = x + (size_t)nc * H * W;
        const float* q = g + 2 * (n * P + i % P);
        float u = unn(q[0], W, ac), v = unn(q[1], H, ac), r = 0;
        if (im != 2)
            u = pd(u, W, pm, ac), v = pd(v, H, pm, ac);
        float u0 = floorf(u), v0 = floorf(v), a = u - u0, b = v - v0;
        if (im == 0) {
            r = (1 - b) * ((1 - a) * ld(p, u0, v0, H, W) + a * ld(p, u0 + 1, v0, H, W)) +
                b * ((1 - a) * ld(p, u0, v0 + 1, H, W) + a * ld(p, u0 + 1, v0 + 1, H, W));
        } else if (im == 1) {
            r = ld(p, rintf(u), rintf(v), H, W);
        } else {
            float ku[4], kv[4];
            cw(a, ku), cw(b, kv);
            for (int t = 0; t < 16; t++)
                r += ku[t % 4] * kv[t / 4] *
                     ld(p, pd(u0 + (t % 4 - 1), W, pm, ac), pd(v0 + (t / 4 - 1), H, pm, ac), H, W);
        }
        y[i] = r;
    }
}

void gs_fwd(const float* x, const float* grid, float* y, int N, int C, int H, int W, int Ho, int Wo,
            int mode, int pad, int align, cudaStream_t s) {
    int tot = N * C * Ho * Wo, nb = (tot + 255) / 256;
    if (nb > 256)
        nb = 256;
    gs_k<<<nb, 256, 0, s>>>(tot, x, grid, y, C, H, W, Ho * Wo, mode, pad, align != 0);
}
