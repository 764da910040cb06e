#include "gpu/api/pipeline_runner.h"
#include "gpu/api/place_mapping.h"
#include "gpu/api/slicer.h"

#include <warplens/warplens.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

struct warplens_slicer : warplens::api::Slicer {
    using Slicer::Slicer;
};

struct warplens_pipeline : warplens::api::PipelineRunner {
    using PipelineRunner::PipelineRunner;
};

namespace warplens::api {
namespace {

// In the order of the header's numbers.
constexpr std::array kTypes{PixelType::F32, PixelType::U8,   PixelType::U16,
                            PixelType::F16, PixelType::BF16, PixelType::I8};
constexpr std::array kModes{Interpolation::Bilinear, Interpolation::Nearest,
                            Interpolation::Bicubic};
constexpr std::array kGridPaddings{GridPadding::Zeros, GridPadding::Border,
                                   GridPadding::Reflection};
constexpr std::array kWarpPaddings{WarpPadding::Constant, WarpPadding::Border, WarpPadding::Reflect,
                                   WarpPadding::Reflect101, WarpPadding::Wrap};
constexpr std::array kConventions{Convention::Forward, Convention::Inverse, Convention::Theta,
                                  Convention::ThetaAligned};
constexpr std::array kArithmetics{Arithmetic::Float, Arithmetic::OpenCv4};
constexpr std::array<std::optional<BackendKind>, 4> kBackends{
    std::nullopt, BackendKind::Cuda, BackendKind::Cpu, BackendKind::Reference};

/// Of a fixed size, so that reporting that memory has run out needs none.
thread_local std::array<char, 512> lastError{};

template <class Work>
warplens_status guarded(const Work& work) noexcept {
    const auto fail = [](warplens_status status, const char* message) {
        std::snprintf(lastError.data(), lastError.size(), "%s", message);
        return status;
    };
    try {
        work();
        lastError[0] = '\0';
        return WARPLENS_OK;
    } catch (const Error& error) {
        return fail(error.kind() == ErrorKind::Input ? WARPLENS_BAD_INPUT : WARPLENS_DEVICE_FAILURE,
                    error.what());
    } catch (const std::bad_alloc&) {
        return fail(WARPLENS_DEVICE_FAILURE, "there is not enough memory for this work");
    } catch (const std::exception& error) {
        return fail(WARPLENS_DEVICE_FAILURE, error.what());
    }
}

template <class T>
T& required(T* pointer, const char* field) {
    if (!pointer)
        refuse(field, "it is null");
    return *pointer;
}

template <class T, std::size_t Count>
T decoded(const std::array<T, Count>& values, std::int32_t code, const char* field) {
    if (code < 0 || code >= static_cast<std::int32_t>(Count))
        refuse(field, "it must be from 0 to ", Count - 1, ", not ", code);
    return values[code];
}

/// Wraps round, so that a shape that is far too large is refused later and is no fault here.
Index product(Index a, Index b) {
    return static_cast<Index>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

Array arrayOf(const warplens_tensor* given, const char* field) {
    const warplens_tensor& tensor = required(given, field);
    const PixelType type = decoded(kTypes, tensor.type, "type");
    const Shape shape{tensor.shape[0], tensor.shape[1], tensor.shape[2], tensor.shape[3]};
    requireAddressable(shape, field);
    const auto stride = [&](int axis) {
        if (tensor.strides[axis] % bytesPerValue(type) != 0)
            refuse(field, "its stride of ", tensor.strides[axis],
                   " bytes is not a multiple of the size of a value");
        return tensor.strides[axis] / bytesPerValue(type);
    };
    if (!tensor.data)
        refuse(field, "its data is null");
    // Such as a pitch that was given in pixels.
    if (const Index row = product(shape.width, stride(3));
        shape.height > 1 && stride(3) < stride(2) && stride(2) <= row - stride(3))
        refuse(field, "its row pitch of ", tensor.strides[2], " bytes is less than a row's ",
               product(row, bytesPerValue(type)));
    return {{static_cast<std::byte*>(tensor.data),
             type,
             shape,
             {stride(0), stride(1), stride(2), stride(3)}},
            gpu().holding(tensor.data)};
}

warplens_tensor tensorOf(const MutableTensorView& view) {
    const Index size = bytesPerValue(view.type);
    const Strides& strides = view.strides;
    return {
        view.data,
        static_cast<std::int32_t>(std::find(kTypes.begin(), kTypes.end(), view.type) -
                                  kTypes.begin()),
        {view.shape.batch, view.shape.channels, view.shape.height, view.shape.width},
        {strides.batch * size, strides.channel * size, strides.row * size, strides.column * size}};
}

Index bytesOf(std::int32_t type) {
    return type >= 0 && type < std::ssize(kTypes) ? bytesPerValue(kTypes[type]) : 1;
}

Fill fillOf(const double* values, std::int32_t count, double usual) {
    if (count < 0)
        refuse("fill_count", "it is negative");
    return count == 0 ? Fill{usual} : Fill(&required(values, "fill"), values + count);
}

Slicing slicingOf(const warplens_slicing* given) {
    const warplens_slicing& plain = required(given, "slicing");
    Slicing slicing{{}, plain.by_columns != 0 ? TileOrder::Columns : TileOrder::Rows};
    slicing.fill = fillOf(plain.fill, plain.fill_count, kDefaultSliceFill);
    if (plain.tile_width != 0 || plain.tile_height != 0)
        slicing.manual = {{plain.tile_width, plain.tile_height}, plain.overlap_x, plain.overlap_y};
    else if (plain.overlap_x != 0 || plain.overlap_y != 0)
        refuse("overlap", "it needs a tile size; with none, SAHI's rule chooses both");
    return slicing;
}

GridOptions gridOptionsOf(std::int32_t mode, std::int32_t padding, std::int32_t alignCorners) {
    return {decoded(kModes, mode, "mode"), decoded(kGridPaddings, padding, "padding"),
            alignCorners != 0};
}

SourceFrame frameOf(const warplens_frame& given) {
    const Array array = arrayOf(&given.pixels, "frame");
    const TensorView& pixels = array.view;
    SourceFrame frame{pixels, pixels.packing() == Packing::Planar ? Layout::NCHW : Layout::NHWC,
                      array.device};
    // One channel says nothing of an order, and a decoded frame is interleaved.
    if (pixels.shape.channels == 1)
        frame.layout = Layout::NHWC;
    const Index width = pixels.shape.width / (given.chroma[1] ? 2 : 1);
    for (int i = 0; i < 2 && given.chroma[i]; ++i) {
        const warplens_tensor plane = warplens_interleaved(
            given.chroma[i], given.pixels.type, 1, ceilDiv(pixels.shape.height, 2),
            std::max<Index>(width, 1), 1, given.chroma_pitch[i]);
        const Array chroma = arrayOf(&plane, "chroma");
        if (chroma.device != frame.device)
            refuse("chroma", "it must be in the same memory as the luma");
        frame.chroma[i] = chroma.view;
    }
    return frame;
}

std::vector<SourceFrame> framesOf(const warplens_frame* given, std::int64_t count) {
    std::vector<SourceFrame> frames;
    for (Index i = 0; i < count; ++i)
        frames.push_back(frameOf((&required(given, "frames"))[i]));
    return frames;
}

std::optional<GivenMatrices> matricesOf(const warplens_matrices* given) {
    if (!given)
        return std::nullopt;
    if (given->rows != 2 && given->rows != 3)
        refuse("matrices", "each has 2 or 3 rows, not ", given->rows);
    if (given->count > 0 && !given->data)
        refuse("matrices", "their data is null");
    return GivenMatrices{given->data, given->count, 3 * given->rows, given->is_double != 0,
                         given->data ? gpu().holding(given->data) : kHost};
}

warplens_status mapGivenPlaces(PlaceMapping::Direction direction, const warplens_pipeline* pipeline,
                               const warplens_mapping* given, double* places, std::int64_t count,
                               std::int32_t numbers) {
    return guarded([&] {
        const warplens_mapping& mapping = required(given, "mapping");
        if (numbers != 2 && numbers != 4)
            refuse("numbers", "a point has 2 and a box has 4, not ", numbers);
        if (count < 0)
            refuse("count", "it is negative");
        mapPlaces(required(pipeline, "pipeline"),
                  {direction,
                   {mapping.source_width, mapping.source_height},
                   numbers,
                   {&mapping.item, 1},
                   mapping.clips != 0,
                   matricesOf(mapping.matrices)},
                  {count == 0 ? nullptr : &required(places, "places"),
                   static_cast<std::size_t>(product(count, numbers))});
    });
}

/// Host pointers are served on the CPU if there is no GPU, but not if there is one that fails.
void sampleOnGpuOrCpu(const Array& source, const Array& grid, const GridOptions& options,
                      const Array& output, Stream stream) {
    const GridSample sample{grid.view, options};
    if (std::max({source.device, grid.device, output.device}) != kHost || !gpu().isAbsent()) {
        run(source, sample, grid.device, output, {BackendKind::Cuda, stream});
        return;
    }
    run(source, sample, kHost, output, {});
    if (static std::atomic_flag warned; !warned.test_and_set())
        std::fprintf(stderr, "grid_sampler_cuda: %s; computing on the CPU\n",
                     gpu().problem().c_str());
}

} // namespace
} // namespace warplens::api

using namespace warplens;
using namespace warplens::api;

warplens_tensor warplens_planar(const void* data, int32_t type, int64_t batch, int64_t channels,
                                int64_t height, int64_t width) {
    const Index row = product(width, bytesOf(type));
    const Index plane = product(height, row);
    return {const_cast<void*>(data),
            type,
            {batch, channels, height, width},
            {product(channels, plane), plane, row, bytesOf(type)}};
}

warplens_tensor warplens_interleaved(const void* data, int32_t type, int64_t batch, int64_t height,
                                     int64_t width, int64_t channels, int64_t row_pitch) {
    const Index pixel = product(channels, bytesOf(type));
    const Index row = row_pitch != 0 ? row_pitch : product(width, pixel);
    return {const_cast<void*>(data),
            type,
            {batch, channels, height, width},
            {product(height, row), bytesOf(type), row, pixel}};
}

warplens_status warplens_warp_affine(const warplens_tensor* source, const warplens_warp* warp,
                                     const warplens_tensor* output, int32_t backend,
                                     warplens_stream stream) {
    return guarded([&] {
        const Array from = arrayOf(source, "source");
        const Array to = arrayOf(output, "output");
        Affine matrix;
        std::copy_n(required(warp, "warp").matrix, matrix.m.size(), matrix.m.begin());
        Warp work{toOutputToSource(matrix, decoded(kConventions, warp->convention, "convention"),
                                   from.view.size(), to.view.size()),
                  to.view.size(), decoded(kModes, warp->mode, "mode"),
                  decoded(kWarpPaddings, warp->padding, "padding")};
        work.fill = fillOf(warp->fill, warp->fill_count, 0);
        work.arithmetic = decoded(kArithmetics, warp->arithmetic, "arithmetic");
        run(from, work, kHost, to, {decoded(kBackends, backend, "backend"), stream});
    });
}

warplens_status warplens_grid_sample(const warplens_tensor* source, const warplens_tensor* grid,
                                     int32_t mode, int32_t padding, int32_t align_corners,
                                     const warplens_tensor* output, int32_t backend,
                                     warplens_stream stream) {
    return guarded([&] {
        const Array from = arrayOf(source, "source");
        const Array points = arrayOf(grid, "grid");
        const Array to = arrayOf(output, "output");
        run(from, GridSample{points.view, gridOptionsOf(mode, padding, align_corners)},
            points.device, to, {decoded(kBackends, backend, "backend"), stream});
    });
}

warplens_status warplens_plan_slices(int64_t width, int64_t height, const warplens_slicing* slicing,
                                     warplens_plan* plan, int64_t* boxes, int64_t box_capacity) {
    return guarded([&] {
        const SlicePlan tiles = slicingOf(slicing).batchFor({width, height}).plan;
        required(plan, "plan") = {tiles.count(), tiles.tileSize().width, tiles.tileSize().height};
        if (boxes && box_capacity < tiles.count())
            refuse("boxes", "there is room for ", box_capacity, " of ", tiles.count());
        for (Index tile = 0; boxes && tile < tiles.count(); ++tile) {
            const Box box = tiles.box(tile);
            std::copy_n(std::array{box.x0, box.y0, box.x1, box.y1}.begin(), 4, boxes + 4 * tile);
        }
    });
}

warplens_status warplens_slice(const warplens_tensor* source, const warplens_slicing* slicing,
                               const warplens_tensor* output, int32_t backend,
                               warplens_stream stream) {
    return guarded([&] {
        const Array from = arrayOf(source, "source");
        const Array to = arrayOf(output, "output");
        run(from, slicingOf(slicing).batchFor(from.view.size()), kHost, to,
            {decoded(kBackends, backend, "backend"), stream});
    });
}

warplens_status warplens_slicer_create(const warplens_slicing* slicing, int32_t backend,
                                       warplens_slicer** slicer) {
    return guarded([&] {
        required(slicer, "slicer") = nullptr;
        *slicer =
            new warplens_slicer(slicingOf(slicing), decoded(kBackends, backend, "backend"), gpu());
    });
}

warplens_status warplens_slicer_run(warplens_slicer* slicer, const warplens_tensor* frame,
                                    warplens_tiles* result, warplens_stream stream) {
    return guarded([&] {
        required(result, "result") = {};
        const Slicer::Tiles cut = required(slicer, "slicer").run(arrayOf(frame, "frame"), stream);
        *result = {tensorOf(cut.tiles.view), cut.origins, cut.hostOrigins, cut.count,
                   cut.tiles.device == kHost ? 0 : 1};
    });
}

void warplens_slicer_destroy(warplens_slicer* slicer) {
    delete slicer;
}

warplens_status warplens_pipeline_create(const char* text, warplens_pipeline** pipeline) {
    return guarded([&] {
        required(pipeline, "pipeline") = nullptr;
        *pipeline = new warplens_pipeline(&required(text, "text"));
    });
}

warplens_status warplens_pipeline_describe(warplens_pipeline* pipeline,
                                           const warplens_frame* frames, int64_t frame_count,
                                           const warplens_matrices* matrices,
                                           warplens_tensor* output) {
    return guarded([&] {
        const auto [shape, type, layout] =
            required(pipeline, "pipeline")
                .describe(framesOf(frames, frame_count),
                          matrices ? std::optional(matrices->count) : std::nullopt);
        required(output, "output") = tensorOf(
            MutableTensorView::packed(nullptr, pixelTypeOf(type), shape, packingOf(layout)));
    });
}

warplens_status warplens_pipeline_run(warplens_pipeline* pipeline, const warplens_frame* frames,
                                      int64_t frame_count, const warplens_matrices* matrices,
                                      const warplens_tensor* output, int32_t backend,
                                      warplens_stream stream) {
    return guarded([&] {
        // As when a detector has found nothing.
        if (matrices && matrices->count == 0)
            return;
        required(pipeline, "pipeline")
            .run(framesOf(frames, frame_count), matricesOf(matrices), arrayOf(output, "output"),
                 {decoded(kBackends, backend, "backend"), stream}, false);
    });
}

warplens_status warplens_pipeline_origins(warplens_pipeline* pipeline, const warplens_frame* frames,
                                          int64_t frame_count, int32_t* origins, int64_t capacity) {
    return guarded([&] {
        const std::vector<Pixel> corners =
            required(pipeline, "pipeline").origins(framesOf(frames, frame_count));
        if (capacity < std::ssize(corners))
            refuse("origins", "there is room for ", capacity, " of ", corners.size());
        int32_t* next = &required(origins, "origins");
        for (const Pixel corner : corners) {
            *next++ = static_cast<int32_t>(corner.x);
            *next++ = static_cast<int32_t>(corner.y);
        }
    });
}

warplens_status warplens_pipeline_to_source(const warplens_pipeline* pipeline,
                                            const warplens_mapping* mapping, double* places,
                                            int64_t count, int32_t numbers) {
    return mapGivenPlaces(PlaceMapping::Direction::ToSource, pipeline, mapping, places, count,
                          numbers);
}

warplens_status warplens_pipeline_to_output(const warplens_pipeline* pipeline,
                                            const warplens_mapping* mapping, double* places,
                                            int64_t count, int32_t numbers) {
    return mapGivenPlaces(PlaceMapping::Direction::ToOutput, pipeline, mapping, places, count,
                          numbers);
}

void warplens_pipeline_destroy(warplens_pipeline* pipeline) {
    delete pipeline;
}

const char* warplens_last_error() {
    return lastError.data();
}

warplens_status warplens_check_gpu() {
    return guarded([] { requireCurrentDevice(gpu()); });
}

int32_t warplens_api_version() {
    return WARPLENS_API_VERSION;
}

const char* warplens_version() {
    return WARPLENS_VERSION;
}

void grid_sampler_cuda(const float* input, const float* grid, float* output, int input_batch,
                       int input_channels, int input_height, int input_width, int output_height,
                       int output_width, int mode, int padding_mode, int align_corners,
                       warplens_stream stream) {
    const warplens_status status = guarded([&] {
        const GridOptions options = gridOptionsOf(mode, padding_mode, align_corners);
        if (std::min({input_batch, input_channels, output_height, output_width}) == 0)
            return;
        const std::array tensors{warplens_planar(input, WARPLENS_FLOAT32, input_batch,
                                                 input_channels, input_height, input_width),
                                 warplens_interleaved(grid, WARPLENS_FLOAT32, input_batch,
                                                      output_height, output_width, 2, 0),
                                 warplens_planar(output, WARPLENS_FLOAT32, input_batch,
                                                 input_channels, output_height, output_width)};
        const Array source = arrayOf(&tensors[0], "input");
        const Array points = arrayOf(&tensors[1], "grid");
        sampleOnGpuOrCpu(source, points, options, arrayOf(&tensors[2], "output"), stream);
    });
    if (status != WARPLENS_OK)
        std::fprintf(stderr, "grid_sampler_cuda: %s\n", warplens_last_error());
}
