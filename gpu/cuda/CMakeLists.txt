# The kernels' bodies also compile for the host, so these folders exist in a build without CUDA too.
# add_kernel_folder(NAME [SOURCES FILE...] [USES NAME...])
function(add_kernel_folder name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
    list(TRANSFORM arg_USES PREPEND warplens_cuda_)
    if(NOT WARPLENS_WITH_CUDA)
        set(arg_SOURCES "")
    endif()
    add_folder(warplens_cuda_${name} gpu/cuda/${name} SOURCES ${arg_SOURCES} USES ${arg_USES})
endfunction()

add_folder(warplens_cuda_runtime gpu/cuda/runtime SOURCES device_code.cpp USES warplens_pipeline)
add_kernel_folder(sampling USES runtime)
add_kernel_folder(general SOURCES general.cu USES sampling)
add_kernel_folder(direct SOURCES direct_grid.cu direct_warp.cu feature_grid.cu flat_grid.cu planar_grid.cu
    USES general)
add_kernel_folder(staged SOURCES boxed_grid.cu boxed_warp.cu narrow_planes_grid.cu resident_grid.cu
    tiled_warp.cu USES general)
add_kernel_folder(separable SOURCES separable.cu USES general)
add_kernel_folder(colour SOURCES colour.cu USES general)
add_folder(warplens_cuda_fused gpu/cuda/fused SOURCES byte_formula.cpp prepared_pass.cpp
    USES warplens_cuda_colour warplens_fusion)
add_kernel_folder(copy SOURCES row_copy.cu value_copy.cu USES sampling)

if(NOT WARPLENS_WITH_CUDA)
    return()
endif()

target_sources(warplens_cuda_runtime PRIVATE runtime/availability.cpp runtime/driver.cpp runtime/probe.cu
    runtime/stream_memory.cu)
target_sources(warplens_cuda_fused PRIVATE
    fused/filter_kernels.cu fused/four_tap_kernels.cu fused/launchers.cpp fused/near_kernels.cu fused/warp_kernels.cu)
# The static runtime opens the driver only when asked, so one binary runs with or without a GPU.
target_link_libraries(warplens_cuda_runtime PUBLIC CUDA::cudart_static)
target_compile_definitions(warplens_cuda_runtime PUBLIC WARPLENS_WITH_CUDA)
target_compile_options(warplens_cuda_runtime PUBLIC
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-lineinfo>")
list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
set_source_files_properties(runtime/availability.cpp
    PROPERTIES COMPILE_DEFINITIONS "WARPLENS_CUDA_ARCHITECTURES=\"${architectures}\"")

add_folder(warplens_cuda_diff gpu/cuda/diff SOURCES diff.cu USES warplens_cuda_runtime warplens_compare)
add_kernel_folder(dispatch SOURCES cuda.cpp device_plan.cpp ranking.cpp
    USES copy direct fused separable staged)

add_library(warplens_cuda INTERFACE)
target_link_libraries(warplens_cuda INTERFACE warplens_cuda_diff warplens_cuda_dispatch)
