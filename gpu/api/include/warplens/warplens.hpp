// warplens.h for C++17, with types and exceptions. The rules for memory and streams are there.
//
// It is all inline over the C functions, so it does not matter which compiler built the library.
#pragma once

#include <warplens/warplens.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

// CUDA's own, without its headers.
struct __half;
struct __nv_bfloat16;

namespace warplens {
inline namespace v1 {

using Stream = warplens_stream;
using Tensor = warplens_tensor;
using Tiles = warplens_tiles;

enum class Backend { Auto, Cuda, Cpu, Reference };
enum class Mode { Bilinear, Nearest, Bicubic };
enum class Padding { Constant, Border, Reflect, Reflect101, Wrap };
enum class GridPadding { Zeros, Border, Reflection };
enum class Convention { Forward, Inverse, Theta, ThetaAligned };
enum class Arithmetic { Float, OpenCv4 };

class Error : public std::runtime_error {
public:
    Error(warplens_status status, const char* message)
        : std::runtime_error(message), m_status(status) {}

    [[nodiscard]] warplens_status status() const { return m_status; }

private:
    warplens_status m_status;
};

struct Warp {
    std::array<double, 6> matrix{1, 0, 0, 0, 1, 0};
    Convention convention = Convention::Forward;
    Mode mode = Mode::Bilinear;
    Padding padding = Padding::Constant;
    std::vector<double> fill{0};
    Arithmetic arithmetic = Arithmetic::Float;
};

struct GridOptions {
    Mode mode = Mode::Bilinear;
    GridPadding padding = GridPadding::Zeros;
    bool alignCorners = false;
};

/// Without a tile size, SAHI's rule chooses it and the overlap.
struct Slicing {
    std::int64_t tileWidth = 0;
    std::int64_t tileHeight = 0;
    std::optional<double> overlapX{}; ///< 0.2 if there is a tile size
    std::optional<double> overlapY{}; ///< as overlapX
    bool byColumns = false;
    std::vector<double> fill{114};
};

struct Plan {
    std::int64_t tileWidth;
    std::int64_t tileHeight;
    std::vector<std::array<std::int64_t, 4>> boxes; ///< x0, y0, x1, y1
};

namespace detail {

inline void check(warplens_status status) {
    if (status != WARPLENS_OK)
        throw Error(status, warplens_last_error());
}

template <class T>
constexpr std::int32_t typeOf() {
    constexpr std::int32_t kType = std::is_same_v<T, float>           ? int{WARPLENS_FLOAT32}
                                   : std::is_same_v<T, std::uint8_t>  ? int{WARPLENS_UINT8}
                                   : std::is_same_v<T, std::uint16_t> ? int{WARPLENS_UINT16}
                                   : std::is_same_v<T, __half>        ? int{WARPLENS_FLOAT16}
                                   : std::is_same_v<T, __nv_bfloat16> ? int{WARPLENS_BFLOAT16}
                                   : std::is_same_v<T, std::int8_t>   ? int{WARPLENS_INT8}
                                                                      : -1;
    static_assert(kType >= 0,
                  "pixels are float, __half, __nv_bfloat16, uint8_t, int8_t or uint16_t");
    return kType;
}

template <class T>
constexpr std::int32_t code(T value) {
    return static_cast<std::int32_t>(value);
}

inline warplens_slicing plain(const Slicing& s) {
    const double overlap = s.overlapX.value_or(s.tileWidth == 0 && s.tileHeight == 0 ? 0 : 0.2);
    return {
        s.tileWidth,   s.tileHeight,       overlap, s.overlapY.value_or(overlap), code(s.byColumns),
        s.fill.data(), code(s.fill.size())};
}

} // namespace detail

/// NCHW
template <class T>
Tensor planar(const T* data, std::int64_t batch, std::int64_t channels, std::int64_t height,
              std::int64_t width) {
    return warplens_planar(data, detail::typeOf<T>(), batch, channels, height, width);
}

/// NHWC. A grid is this with two channels.
template <class T>
Tensor interleaved(const T* data, std::int64_t batch, std::int64_t height, std::int64_t width,
                   std::int64_t channels, std::int64_t rowPitchBytes = 0) {
    return warplens_interleaved(data, detail::typeOf<T>(), batch, height, width, channels,
                                rowPitchBytes);
}

inline bool hasGpu() {
    return warplens_check_gpu() == WARPLENS_OK;
}

/// The output's shape gives the size.
inline void warpAffine(const Tensor& source, const Warp& warp, const Tensor& output,
                       Stream stream = nullptr, Backend backend = Backend::Auto) {
    using detail::code;
    const auto& m = warp.matrix;
    const warplens_warp plain{{m[0], m[1], m[2], m[3], m[4], m[5]},
                              code(warp.convention),
                              code(warp.mode),
                              code(warp.padding),
                              code(warp.arithmetic),
                              warp.fill.data(),
                              code(warp.fill.size())};
    detail::check(warplens_warp_affine(&source, &plain, &output, code(backend), stream));
}

inline void gridSample(const Tensor& source, const Tensor& grid, const GridOptions& options,
                       const Tensor& output, Stream stream = nullptr,
                       Backend backend = Backend::Auto) {
    using detail::code;
    detail::check(warplens_grid_sample(&source, &grid, code(options.mode), code(options.padding),
                                       code(options.alignCorners), &output, code(backend), stream));
}

inline Plan planSlices(std::int64_t width, std::int64_t height, const Slicing& slicing) {
    const warplens_slicing plain = detail::plain(slicing);
    warplens_plan counts{};
    detail::check(warplens_plan_slices(width, height, &plain, &counts, nullptr, 0));
    Plan plan{counts.tile_width, counts.tile_height, {}};
    plan.boxes.resize(static_cast<std::size_t>(counts.tile_count));
    detail::check(warplens_plan_slices(width, height, &plain, &counts, plan.boxes.front().data(),
                                       counts.tile_count));
    return plan;
}

/// Item t·N + n of the output is tile t of the source's item n.
inline void slice(const Tensor& source, const Slicing& slicing, const Tensor& output,
                  Stream stream = nullptr, Backend backend = Backend::Auto) {
    const warplens_slicing plain = detail::plain(slicing);
    detail::check(warplens_slice(&source, &plain, &output, detail::code(backend), stream));
}

/// For inference loops; warplens_slicer_run has the rules.
class Slicer {
public:
    /// Backend::Auto means the current GPU if there is one.
    explicit Slicer(const Slicing& slicing = {}, Backend backend = Backend::Auto) {
        const warplens_slicing plain = detail::plain(slicing);
        warplens_slicer* made = nullptr;
        detail::check(warplens_slicer_create(&plain, detail::code(backend), &made));
        m_slicer.reset(made);
    }

    /// The result is valid until the next frame.
    Tiles operator()(const Tensor& frame, Stream stream = nullptr) {
        Tiles tiles{};
        detail::check(warplens_slicer_run(m_slicer.get(), &frame, &tiles, stream));
        return tiles;
    }

private:
    std::unique_ptr<warplens_slicer, void (*)(warplens_slicer*)> m_slicer{nullptr,
                                                                          warplens_slicer_destroy};
};

/// An image or a batch converts to this.
struct Frame : warplens_frame {
    Frame(const Tensor& image) : warplens_frame{image, {}, {}} {}
    /// NV12, NV21 or P010 whose planes lie apart. A pitch is in bytes.
    Frame(const Tensor& luma, const void* uv, std::int64_t uvPitch)
        : warplens_frame{luma, {uv, nullptr}, {uvPitch, 0}} {}
    /// I420.
    Frame(const Tensor& luma, const void* u, std::int64_t uPitch, const void* v,
          std::int64_t vPitch)
        : warplens_frame{luma, {u, v}, {uPitch, vPitch}} {}
};

/// One frame or several, for the length of a call.
class Frames {
public:
    Frames(const Tensor& image) : m_only(Frame(image)) {}
    Frames(const Frame& frame) : m_only(frame) {}
    Frames(const std::vector<Frame>& frames)
        : m_list(frames.data()), m_count(static_cast<std::int64_t>(frames.size())) {}

    [[nodiscard]] const warplens_frame* data() const { return m_list ? m_list : &m_only; }
    [[nodiscard]] std::int64_t count() const { return m_count; }

private:
    warplens_frame m_only{};
    const warplens_frame* m_list = nullptr;
    std::int64_t m_count = 1;
};

/// `count` packed matrices of 2 rows, or of 3 for homographies, on the host or on the device.
struct Matrices : warplens_matrices {
    Matrices(const float* first, std::int64_t matrices, int rowsOfEach = 2)
        : warplens_matrices{first, matrices, rowsOfEach, 0} {}
    Matrices(const double* first, std::int64_t matrices, int rowsOfEach = 2)
        : warplens_matrices{first, matrices, rowsOfEach, 1} {}
};

/// Which output some points or boxes belong to; warplens_mapping has the rules.
struct Mapping {
    std::int64_t sourceWidth = 0;
    std::int64_t sourceHeight = 0;
    std::int64_t item = 0;
    bool clips = false;
    std::optional<Matrices> matrices{};
};

using Points = std::vector<std::array<double, 2>>; ///< x, y
using Boxes = std::vector<std::array<double, 4>>;  ///< x0, y0, x1, y1

/// Stages from a frame to a tensor; warplens_pipeline_run has the rules.
class Pipeline {
public:
    explicit Pipeline(const std::string& text) {
        warplens_pipeline* made = nullptr;
        detail::check(warplens_pipeline_create(text.c_str(), &made));
        m_pipeline.reset(made);
    }

    /// The packed tensor that these frames make, with null for its data.
    [[nodiscard]] Tensor describe(const Frames& frames,
                                  const std::optional<Matrices>& matrices = {}) const {
        Tensor output{};
        detail::check(warplens_pipeline_describe(m_pipeline.get(), frames.data(), frames.count(),
                                                 matrices ? &*matrices : nullptr, &output));
        return output;
    }

    void operator()(const Frames& frames, const Tensor& output, Stream stream = nullptr,
                    Backend backend = Backend::Auto) const {
        detail::check(warplens_pipeline_run(m_pipeline.get(), frames.data(), frames.count(),
                                            nullptr, &output, detail::code(backend), stream));
    }

    void operator()(const Frames& frames, const Matrices& matrices, const Tensor& output,
                    Stream stream = nullptr, Backend backend = Backend::Auto) const {
        detail::check(warplens_pipeline_run(m_pipeline.get(), frames.data(), frames.count(),
                                            &matrices, &output, detail::code(backend), stream));
    }

    /// For a pipeline that slices: x and y of each output item's tile.
    [[nodiscard]] std::vector<std::array<std::int32_t, 2>> origins(const Frames& frames) const {
        const std::int64_t items = describe(frames).shape[0];
        std::vector<std::array<std::int32_t, 2>> corners(static_cast<std::size_t>(items));
        detail::check(warplens_pipeline_origins(m_pipeline.get(), frames.data(), frames.count(),
                                                corners.front().data(), items));
        return corners;
    }

    /// Takes Points or Boxes of the output, and gives them on the source.
    template <std::size_t Numbers>
    [[nodiscard]] std::vector<std::array<double, Numbers>>
    toSource(std::vector<std::array<double, Numbers>> places, const Mapping& mapping) const {
        map(warplens_pipeline_to_source, places, mapping);
        return places;
    }

    template <std::size_t Numbers>
    [[nodiscard]] std::vector<std::array<double, Numbers>>
    toOutput(std::vector<std::array<double, Numbers>> places, const Mapping& mapping) const {
        map(warplens_pipeline_to_output, places, mapping);
        return places;
    }

private:
    template <class Call, std::size_t Numbers>
    void map(Call call, std::vector<std::array<double, Numbers>>& places, const Mapping& m) const {
        const warplens_mapping plain{m.sourceWidth, m.sourceHeight, m.item, detail::code(m.clips),
                                     m.matrices ? &*m.matrices : nullptr};
        detail::check(call(m_pipeline.get(), &plain, places.empty() ? nullptr : places[0].data(),
                           static_cast<std::int64_t>(places.size()), detail::code(Numbers)));
    }

    std::unique_ptr<warplens_pipeline, void (*)(warplens_pipeline*)> m_pipeline{
        nullptr, warplens_pipeline_destroy};
};

} // namespace v1
} // namespace warplens
