// Style: an aerial-imagery service, with a plan shared by host and device and a counting helper.
#include <cuda_runtime.h>

#include <cstdint>

static constexpr uint8_t kPadLevel = 114;

struct AxisPlan {
    int length, tile, step, count;

    __host__ __device__ int origin(int index) const {
        const int last = length > tile ? length - tile : 0;
        return index * step < last ? index * step : last;
    }
};

static AxisPlan plan_axis(int length, int tile, double overlap_ratio) {
    AxisPlan plan{length, tile, tile - static_cast<int>(overlap_ratio * tile), 1};
    if (length > tile)
        plan.count += (length - tile + plan.step - 1) / plan.step;
    return plan;
}

__global__ void cut_slices(const uint8_t* image, uint8_t* slices, AxisPlan across, AxisPlan down) {
    const int slice = blockIdx.x;
    const int left = across.origin(slice % across.count);
    const int top = down.origin(slice / across.count);
    uint8_t* base = slices + static_cast<size_t>(slice) * down.tile * across.tile * 3;

    for (int ty = threadIdx.y; ty < down.tile; ty += blockDim.y) {
        for (int tx = threadIdx.x; tx < across.tile; tx += blockDim.x) {
            uint8_t* to = base + (ty * across.tile + tx) * 3;
            if (left + tx >= across.length || top + ty >= down.length) {
                to[0] = to[1] = to[2] = kPadLevel;
                continue;
            }
            const uint8_t* from =
                image + (static_cast<size_t>(top + ty) * across.length + left + tx) * 3;
            to[0] = from[0];
            to[1] = from[1];
            to[2] = from[2];
        }
    }
}

int count_slices(int image_width, int image_height, int slice_width, int slice_height,
                 double overlap_ratio) {
    return plan_axis(image_width, slice_width, overlap_ratio).count *
           plan_axis(image_height, slice_height, overlap_ratio).count;
}

int slice_image(const uint8_t* image, int image_width, int image_height, int slice_width,
                int slice_height, double overlap_ratio, uint8_t* slices, cudaStream_t stream) {
    const AxisPlan across = plan_axis(image_width, slice_width, overlap_ratio);
    const AxisPlan down = plan_axis(image_height, slice_height, overlap_ratio);
    const int total = across.count * down.count;
    cut_slices<<<total, dim3(32, 8), 0, stream>>>(image, slices, across, down);
    return cudaGetLastError() == cudaSuccess ? total : -1;
}
