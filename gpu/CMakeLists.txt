# The kernel library. It needs neither Qt nor OpenCV, and configures alone on a bare CUDA host.
cmake_minimum_required(VERSION 3.25)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    file(STRINGS ../version.txt version)
    project(WarplensKernels VERSION ${version} LANGUAGES CXX)
    include(settings.cmake)
endif()

add_library(warplens_core STATIC
    core/affine.cpp core/axes.cpp core/error.cpp core/geometry.cpp core/memory_budget.cpp
    core/numbers.cpp core/operation.cpp core/parallel.cpp core/slice_plan.cpp
    core/tensor.cpp core/validate.cpp)
target_include_directories(warplens_core PUBLIC "${WARPLENS_ROOT}")
target_link_libraries(warplens_core PUBLIC Threads::Threads)

add_library(warplens_reference STATIC
    reference/footprint.cpp reference/opencv4.cpp reference/reference.cpp)
target_link_libraries(warplens_reference PUBLIC warplens_core)

add_library(warplens_compare STATIC
    compare/bias.cpp compare/diff.cpp compare/error_map.cpp compare/expecting_rule.cpp
    compare/operation_tolerance.cpp compare/sample.cpp compare/tap_spread.cpp
    compare/two_results.cpp)
target_link_libraries(warplens_compare PUBLIC warplens_reference)

foreach(target warplens_core warplens_reference warplens_compare)
    target_compile_options(${target} PRIVATE ${WARPLENS_PIXEL_LOOP_FLAGS})
endforeach()

add_library(warplens_backend STATIC backend/backend.cpp)
target_link_libraries(warplens_backend PUBLIC warplens_reference)

if(hwy_FOUND)
    add_library(warplens_cpu STATIC
        cpu/byte_warp.cpp cpu/cpu.cpp cpu/opencv4_warp.cpp cpu/sampling.cpp cpu/slicing.cpp)
    target_link_libraries(warplens_cpu PUBLIC warplens_core hwy::hwy)
    target_compile_options(warplens_cpu PRIVATE ${WARPLENS_PIXEL_LOOP_FLAGS})
    # The sampler keeps vectors in arrays, which scalable vectors do not allow.
    target_compile_definitions(warplens_cpu PUBLIC WARPLENS_WITH_HIGHWAY
        "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
    if(WARPLENS_ONE_SIMD_TARGET)
        target_compile_definitions(warplens_cpu PUBLIC HWY_COMPILE_ONLY_STATIC)
    endif()
    target_link_libraries(warplens_backend PUBLIC warplens_cpu)
endif()

# It needs no toolkit, so that every build can test it.
add_library(warplens_cuda_code STATIC cuda/device_code.cpp)
target_link_libraries(warplens_cuda_code PUBLIC warplens_core)

if(WARPLENS_WITH_CUDA)
    add_library(warplens_cuda STATIC
        cuda/availability.cpp cuda/boxed_grid.cu cuda/boxed_warp.cu cuda/cuda.cpp cuda/diff.cu
        cuda/direct_grid.cu cuda/direct_warp.cu cuda/driver.cpp cuda/frame_stream.cpp cuda/general.cu
        cuda/planar_grid.cu cuda/probe.cu cuda/ranking.cpp cuda/resident_grid.cu cuda/row_copy.cu
        cuda/tiled_warp.cu cuda/value_copy.cu)
    # The static runtime opens the driver only when asked, so one binary runs with or without a GPU.
    target_link_libraries(warplens_cuda PUBLIC warplens_compare warplens_cuda_code CUDA::cudart_static)
    list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
    set_source_files_properties(cuda/availability.cpp
        PROPERTIES COMPILE_DEFINITIONS "WARPLENS_CUDA_ARCHITECTURES=\"${architectures}\"")
    target_compile_definitions(warplens_cuda PUBLIC WARPLENS_WITH_CUDA)
    target_compile_options(warplens_cuda PRIVATE
        "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-lineinfo>")
    target_sources(warplens_backend PRIVATE backend/cuda_backend.cpp backend/device_sources.cpp)
    target_link_libraries(warplens_backend PUBLIC warplens_cuda)
endif()

add_subdirectory(api)
if(WARPLENS_PYTHON)
    add_subdirectory(python)
endif()

if(PROJECT_NAME STREQUAL "WarplensKernels" AND WARPLENS_TESTS)
    enable_testing()
    add_subdirectory(../tests/gpu tests/gpu)
    add_subdirectory(../tests/api tests/api)
    add_subdirectory(../tests/bench tests/bench)
endif()
