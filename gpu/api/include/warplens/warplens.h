/* Pipelines, affine warps, grid sampling and slicing, for C and for any language that can call it.
 *
 * Each tensor may be in host or in CUDA memory. If all are on the device, the work is queued on
 * `stream`, and nothing is allocated or waited for. Otherwise the result is there on return.
 * Work on the CPU with host tensors alone ignores `stream`.
 * Any thread may call anything; a slicer belongs to one at a time.
 *
 * These structures and numbers never change. Later versions only add.
 */
#ifndef WARPLENS_WARPLENS_H
#define WARPLENS_WARPLENS_H

#include <stdint.h>

#define WARPLENS_API_VERSION 2

#ifdef __cplusplus
extern "C" {
#endif

/* cudaStream_t, without CUDA's headers. */
typedef struct CUstream_st* warplens_stream;

typedef int32_t warplens_status;
enum { WARPLENS_OK = 0, WARPLENS_BAD_INPUT = 2, WARPLENS_DEVICE_FAILURE = 3 };

enum { WARPLENS_FLOAT32 = 0, WARPLENS_UINT8 = 1, WARPLENS_UINT16 = 2 };
/* Pipelines take all three of these, and grid sampling the first two. */
enum { WARPLENS_FLOAT16 = 3, WARPLENS_BFLOAT16 = 4, WARPLENS_INT8 = 5 };
enum { WARPLENS_BILINEAR = 0, WARPLENS_NEAREST = 1, WARPLENS_BICUBIC = 2 };
enum { WARPLENS_GRID_ZEROS = 0, WARPLENS_GRID_BORDER = 1, WARPLENS_GRID_REFLECTION = 2 };
enum {
    WARPLENS_CONSTANT = 0,
    WARPLENS_BORDER = 1,
    WARPLENS_REFLECT = 2,
    WARPLENS_REFLECT101 = 3,
    WARPLENS_WRAP = 4
};
enum { WARPLENS_FORWARD = 0, WARPLENS_INVERSE = 1, WARPLENS_THETA = 2, WARPLENS_THETA_ALIGNED = 3 };
enum { WARPLENS_FLOAT_ARITHMETIC = 0, WARPLENS_OPENCV4_ARITHMETIC = 1 };
/* AUTO computes where the data is: on the GPU if any tensor is there, and else on the CPU. */
enum { WARPLENS_AUTO = 0, WARPLENS_CUDA = 1, WARPLENS_CPU = 2, WARPLENS_REFERENCE = 3 };

/* The axes are batch, channel, row and column, whatever their order in memory. */
typedef struct warplens_tensor {
    void* data;
    int32_t type;
    int64_t shape[4];
    int64_t strides[4]; /* in bytes */
} warplens_tensor;

/* NCHW */
warplens_tensor warplens_planar(const void* data, int32_t type, int64_t batch, int64_t channels,
                                int64_t height, int64_t width);
/* NHWC. `row_pitch` is in bytes, or 0 for rows with no gap. A grid is this with two channels. */
warplens_tensor warplens_interleaved(const void* data, int32_t type, int64_t batch, int64_t height,
                                     int64_t width, int64_t channels, int64_t row_pitch);

/* All zeros but the matrix mean cv::warpAffine's defaults. */
typedef struct warplens_warp {
    double matrix[6]; /* row by row */
    int32_t convention;
    int32_t mode;
    int32_t padding;
    int32_t arithmetic;
    const double* fill; /* one value, or one for each channel; with none it is 0 */
    int32_t fill_count;
} warplens_warp;

/* The output's shape gives the size. It has the source's type, and must not overlap it. */
warplens_status warplens_warp_affine(const warplens_tensor* source, const warplens_warp* warp,
                                     const warplens_tensor* output, int32_t backend,
                                     warplens_stream stream);

/* The grid is float32, with one item for each of the source's or one for all. */
warplens_status warplens_grid_sample(const warplens_tensor* source, const warplens_tensor* grid,
                                     int32_t mode, int32_t padding, int32_t align_corners,
                                     const warplens_tensor* output, int32_t backend,
                                     warplens_stream stream);

/* With the tile and the overlap all zeros, SAHI's rule chooses them. */
typedef struct warplens_slicing {
    int64_t tile_width;
    int64_t tile_height;
    double overlap_x;
    double overlap_y;
    int32_t by_columns; /* numbers the tiles column by column */
    const double* fill; /* for the part of a tile beyond a smaller image; with none it is 114 */
    int32_t fill_count;
} warplens_slicing;

typedef struct warplens_plan {
    int64_t tile_count;
    int64_t tile_width;
    int64_t tile_height;
} warplens_plan;

/* `boxes`, unless null, gets x0, y0, x1 and y1 of each tile, and has room for `box_capacity`. */
warplens_status warplens_plan_slices(int64_t width, int64_t height, const warplens_slicing* slicing,
                                     warplens_plan* plan, int64_t* boxes, int64_t box_capacity);

/* Item t * N + n of the output is tile t of the source's item n. */
warplens_status warplens_slice(const warplens_tensor* source, const warplens_slicing* slicing,
                               const warplens_tensor* output, int32_t backend,
                               warplens_stream stream);

/* Slices frame after frame into memory of its own. */
typedef struct warplens_slicer warplens_slicer;

/* Valid until the slicer's next frame. */
typedef struct warplens_tiles {
    warplens_tensor tiles;       /* planar or interleaved, as the frame is */
    const int32_t* origins;      /* x and y of each tile, in the same memory as the tiles */
    const int32_t* host_origins; /* the same on the host, ready at once */
    int64_t tile_count;
    int32_t is_on_device;
} warplens_tiles;

/* For a slicer, AUTO means the current GPU if there is one. */
warplens_status warplens_slicer_create(const warplens_slicing* slicing, int32_t backend,
                                       warplens_slicer** slicer);
/* After the first frame of each size it neither allocates nor waits, if the frame is on the device
 * or pinned. A pinned frame must not change until `stream` has uploaded it. Frames share their
 * memory, so use one stream for each slicer, or order the streams yourself. */
warplens_status warplens_slicer_run(warplens_slicer* slicer, const warplens_tensor* frame,
                                    warplens_tiles* result, warplens_stream stream);
void warplens_slicer_destroy(warplens_slicer* slicer);

/* Stages from a frame to a tensor, which run fused. Any number of threads and streams may use one
 * at once. It must outlive any CUDA graph that has captured it. */
typedef struct warplens_pipeline warplens_pipeline;

/* An image, a batch, or a YUV frame. */
typedef struct warplens_frame {
    warplens_tensor pixels;
    /* Only for 4:2:0 whose planes lie apart, with `pixels` as the luma: U and V together in the
     * first, or for I420 each in its own. The pitches are in bytes, or 0 for rows with no gap. */
    const void* chroma[2];
    int64_t chroma_pitch[2];
} warplens_frame;

/* One for each output item, in place of the matrix of the pipeline's warp stage. They are packed,
 * row by row, on the host or on the device. */
typedef struct warplens_matrices {
    const void* data;
    int64_t count;
    int32_t rows; /* 2, or 3 for homographies */
    int32_t is_double;
} warplens_matrices;

/* The text is such as "letterbox 640x640 | normalize divide=255 | to float16 nchw". */
warplens_status warplens_pipeline_create(const char* text, warplens_pipeline** pipeline);
/* Gives the packed tensor that these frames make, with null for its data. `matrices` may be null.
 */
warplens_status warplens_pipeline_describe(warplens_pipeline* pipeline,
                                           const warplens_frame* frames, int64_t frame_count,
                                           const warplens_matrices* matrices,
                                           warplens_tensor* output);
/* The output has that type and shape, and any strides. If it is on the device, the work is only
 * queued, and after the first frame of each size nothing is allocated or waited for. A host frame
 * is then uploaded at once, beside `stream`; a pinned one must not change until `stream` has
 * reached this work. */
warplens_status warplens_pipeline_run(warplens_pipeline* pipeline, const warplens_frame* frames,
                                      int64_t frame_count, const warplens_matrices* matrices,
                                      const warplens_tensor* output, int32_t backend,
                                      warplens_stream stream);
/* For a pipeline that slices: x and y of each output item's tile. There is room for `capacity`. */
warplens_status warplens_pipeline_origins(warplens_pipeline* pipeline, const warplens_frame* frames,
                                          int64_t frame_count, int32_t* origins, int64_t capacity);

/* Points and boxes count from the picture's top left edge, as detectors give them: the first pixel
 * reaches from 0 to 1. A point is x and y, and a box is x0, y0, x1 and y1. */
typedef struct warplens_mapping {
    int64_t source_width; /* of a YUV frame, that of the decoded picture */
    int64_t source_height;
    int64_t item;  /* of one frame's output: the tile, or the matrix */
    int32_t clips; /* keeps the results within the part of the picture that the item has */
    const warplens_matrices* matrices; /* on the host; null unless the output was made with them */
} warplens_mapping;

/* These change `count` places of `numbers` each, which is 2 for points and 4 for boxes, in host
 * memory. A box becomes the smallest upright one that holds it. What lies beyond a homography's
 * horizon becomes NaN. */
warplens_status warplens_pipeline_to_source(const warplens_pipeline* pipeline,
                                            const warplens_mapping* mapping, double* places,
                                            int64_t count, int32_t numbers);
warplens_status warplens_pipeline_to_output(const warplens_pipeline* pipeline,
                                            const warplens_mapping* mapping, double* places,
                                            int64_t count, int32_t numbers);
void warplens_pipeline_destroy(warplens_pipeline* pipeline);

/* Why this thread's last call failed; empty if it did not. */
const char* warplens_last_error(void);
/* WARPLENS_OK if there is a GPU to use. */
warplens_status warplens_check_gpu(void);
/* Of the library that is loaded: a number such as WARPLENS_API_VERSION, and a text like "0.1.0". */
int32_t warplens_api_version(void);
const char* warplens_version(void);

/* warplens_grid_sample for packed float32 NCHW tensors. Host pointers go through the GPU, or the
 * CPU if there is none. It prints a failure on standard error, and sets warplens_last_error. */
void grid_sampler_cuda(const float* input, const float* grid, float* output, int input_batch,
                       int input_channels, int input_height, int input_width, int output_height,
                       int output_width, int mode, int padding_mode, int align_corners,
                       warplens_stream stream);

#ifdef __cplusplus
}
#endif

#endif
