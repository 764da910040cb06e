// Style: a performance-primitives API, with Hungarian names, steps in bytes and untyped pointers.
#include <cuda_runtime.h>

typedef unsigned char u8;

__device__ inline float FetchC3(const u8* pSrc, int nStep, int nWidth, int nHeight, int iX, int iY,
                                int iChannel, float fBorder) {
    if (iX < 0 || iY < 0 || iX >= nWidth || iY >= nHeight)
        return fBorder;
    return pSrc[(size_t)iY * nStep + iX * 3 + iChannel];
}

__global__ void WarpAffineKernel_8u_C3(const u8* pSrc, int nSrcStep, int nSrcWidth, int nSrcHeight,
                                       u8* pDst, int nDstStep, int nDstWidth, int nDstHeight,
                                       const float* pM, u8 nBorderValue) {
    int iDstX = blockIdx.x * blockDim.x + threadIdx.x;
    int iDstY = blockIdx.y * blockDim.y + threadIdx.y;
    if (iDstX < nDstWidth && iDstY < nDstHeight) {
        float fX = pM[0] * iDstX + pM[1] * iDstY + pM[2];
        float fY = pM[3] * iDstX + pM[4] * iDstY + pM[5];
        fX = fminf(fmaxf(fX, -2.0f), nSrcWidth + 1.0f);
        fY = fminf(fmaxf(fY, -2.0f), nSrcHeight + 1.0f);
        int iX = __float2int_rd(fX);
        int iY = __float2int_rd(fY);
        float fA = fX - iX;
        float fB = fY - iY;
        float fBorder = nBorderValue;

        u8* pPixel = pDst + (size_t)iDstY * nDstStep + iDstX * 3;
        for (int i = 0; i < 3; i++) {
            float f00 = FetchC3(pSrc, nSrcStep, nSrcWidth, nSrcHeight, iX, iY, i, fBorder);
            float f01 = FetchC3(pSrc, nSrcStep, nSrcWidth, nSrcHeight, iX + 1, iY, i, fBorder);
            float f10 = FetchC3(pSrc, nSrcStep, nSrcWidth, nSrcHeight, iX, iY + 1, i, fBorder);
            float f11 = FetchC3(pSrc, nSrcStep, nSrcWidth, nSrcHeight, iX + 1, iY + 1, i, fBorder);
            float fTop = fmaf(fA, f01 - f00, f00);
            float fBottom = fmaf(fA, f11 - f10, f10);
            pPixel[i] = (u8)(fmaf(fB, fBottom - fTop, fTop) + 0.5f);
        }
    }
}

int WarpAffine_8u_C3R(const void* pSrc, int nSrcStep, int nSrcWidth, int nSrcHeight, void* pDst,
                      int nDstStep, int nDstWidth, int nDstHeight, const float* pDevDstToSrc,
                      u8 nBorderValue, cudaStream_t hStream) {
    dim3 oBlock(32, 8);
    dim3 oGrid((nDstWidth + 31) / 32, (nDstHeight + 7) / 8);
    WarpAffineKernel_8u_C3<<<oGrid, oBlock, 0, hStream>>>(
        (const u8*)pSrc, nSrcStep, nSrcWidth, nSrcHeight, (u8*)pDst, nDstStep, nDstWidth,
        nDstHeight, pDevDstToSrc, nBorderValue);
    return (int)cudaGetLastError();
}
