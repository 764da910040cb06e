# Loaded by the Python benchmarks, so that Warplens and its peers are timed in one process.
add_library(bench_bridge MODULE bridge.cpp)
target_link_libraries(bench_bridge PRIVATE warplens_backend warplens_compare)
set_target_properties(bench_bridge PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
if(TARGET warplens_opencv)
    target_sources(bench_bridge PRIVATE opencv_bridge.cpp)
    target_link_libraries(bench_bridge PRIVATE warplens_opencv)
endif()

if(WARPLENS_WITH_CUDA)
    target_sources(bench_bridge PRIVATE cuda_bridge.cpp)
    if(TARGET CUDA::nppig)
        target_sources(bench_bridge PRIVATE npp_bridge.cpp)
        target_link_libraries(bench_bridge PRIVATE CUDA::nppig CUDA::nppidei)
    endif()

    add_executable(stream_bench stream_bench.cpp)
    target_link_libraries(stream_bench PRIVATE warplens_cuda warplens_test_support)
endif()

if(TARGET warplens_ui)
    add_executable(window_bench window_bench.cpp)
    target_link_libraries(window_bench PRIVATE warplens_ui warplens_app_test_support)
endif()
