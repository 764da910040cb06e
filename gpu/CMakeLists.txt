# The kernel library. It needs neither Qt nor OpenCV, and configures alone on a bare CUDA host.
cmake_minimum_required(VERSION 3.25)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    file(STRINGS ../version.txt version)
    project(WarplensKernels VERSION ${version} LANGUAGES CXX)
    include(settings.cmake)
endif()

add_folder(warplens_core gpu/core
    SOURCES affine.cpp axes.cpp error.cpp geometry.cpp homography.cpp memory_budget.cpp names.cpp
            number_text.cpp numbers.cpp operation.cpp parallel.cpp slice_plan.cpp tensor.cpp validate.cpp
    USES Threads::Threads)

add_folder(warplens_pipeline gpu/pipeline
    SOURCES lowering.cpp pass_plan.cpp pipeline.cpp presets.cpp program.cpp resample.cpp
            resize_catalogue.cpp resize_method.cpp setting.cpp tap_rules.cpp text.cpp words.cpp yuv.cpp
            coordinates.cpp
    USES warplens_core)

add_folder(warplens_reference gpu/reference
    SOURCES footprint.cpp opencv4.cpp passes.cpp reference.cpp
    USES warplens_pipeline)

# It makes its tables by the reference's definitions.
add_folder(warplens_fusion gpu/fusion SOURCES batch_plan.cpp fuse.cpp plain_taps.cpp
    USES warplens_reference)

add_folder(warplens_compare gpu/compare
    SOURCES bias.cpp diff.cpp error_map.cpp expecting_rule.cpp operation_tolerance.cpp
            pipeline_tolerance.cpp sample.cpp tap_spread.cpp two_results.cpp value_estimate.cpp
    USES warplens_reference)

foreach(target warplens_core warplens_reference warplens_compare)
    target_compile_options(${target} PRIVATE ${WARPLENS_PIXEL_LOOP_FLAGS})
endforeach()
# Most of its time goes to the stages' headers, which joined sources read only once.
set_target_properties(warplens_pipeline PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 7)

add_folder(warplens_backend gpu/backend SOURCES backend.cpp run_steps.cpp USES warplens_fusion)

if(hwy_FOUND)
    add_folder(warplens_cpu gpu/cpu
        SOURCES byte_formula.cpp byte_lattice_warp.cpp byte_resize.cpp byte_resize_taps.cpp byte_warp.cpp
                cpu.cpp fused.cpp opencv4_warp.cpp perspective.cpp row_source.cpp sampling.cpp
                separable.cpp slicing.cpp thinned_warp.cpp two_tap_resize.cpp values.cpp yuv.cpp
        USES warplens_fusion hwy::hwy)
    target_compile_options(warplens_cpu PRIVATE ${WARPLENS_PIXEL_LOOP_FLAGS})
    # The sampler keeps vectors in arrays, which scalable vectors do not allow.
    target_compile_definitions(warplens_cpu PUBLIC WARPLENS_WITH_HIGHWAY
        "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
    if(WARPLENS_ONE_SIMD_TARGET)
        target_compile_definitions(warplens_cpu PUBLIC HWY_COMPILE_ONLY_STATIC)
    endif()
    target_link_libraries(warplens_backend PUBLIC warplens_cpu)
endif()

add_subdirectory(cuda)
if(WARPLENS_WITH_CUDA)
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
