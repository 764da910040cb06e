// Style: embedded C, with an image descriptor, error codes and no floating point.
#include <cuda_runtime.h>
#include <stddef.h>
#include <stdint.h>

#define IMG_OK 0
#define IMG_EINVAL (-22)
#define IMG_EIO (-5)
#define IMG_BLOCK_W 32u
#define IMG_BLOCK_H 4u

typedef struct {
    uint8_t* data;
    uint32_t width;
    uint32_t height;
    uint32_t stride;
} img_plane_t;

static __device__ uint32_t map_index(uint32_t i, uint32_t from_len, uint32_t to_len) {
    return (uint32_t)((uint64_t)i * from_len / to_len);
}

static __global__ void k_scale_nn(img_plane_t in, img_plane_t out) {
    uint32_t col = blockIdx.x * IMG_BLOCK_W + threadIdx.x;
    uint32_t row = blockIdx.y * IMG_BLOCK_H + threadIdx.y;
    uint32_t in_col, in_row;

    if (col >= out.width || row >= out.height)
        return;

    in_col = map_index(col, in.width, out.width);
    in_row = map_index(row, in.height, out.height);
    out.data[(size_t)row * out.stride + col] = in.data[(size_t)in_row * in.stride + in_col];
}

static int plane_valid(const img_plane_t* p) {
    return p != NULL && p->data != NULL && p->width > 0u && p->height > 0u && p->stride >= p->width;
}

extern "C" int img_scale_nn(const img_plane_t* in, img_plane_t* out) {
    dim3 blk(IMG_BLOCK_W, IMG_BLOCK_H, 1u);
    dim3 grd;

    if (!plane_valid(in) || !plane_valid(out))
        return IMG_EINVAL;

    grd.x = (out->width + IMG_BLOCK_W - 1u) / IMG_BLOCK_W;
    grd.y = (out->height + IMG_BLOCK_H - 1u) / IMG_BLOCK_H;
    k_scale_nn<<<grd, blk>>>(*in, *out);
    return cudaDeviceSynchronize() == cudaSuccess ? IMG_OK : IMG_EIO;
}
