pkg_check_modules(DWARF REQUIRED IMPORTED_TARGET libdw libelf)

include(embed.cmake)
embed_files("${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp" "${WARPLENS_ROOT}/app/runner"
    call_function.py cuda/cuda_fp16.h cuda/cuda_runtime.h cuda/cuda_runtime_calls.h
    cuda/device_arithmetic.h cuda/device_threads.h cuda/vector_types.h cuda/warplens_emulation.h
    optional/NvInfer.h optional/cublas_v2.h optional/cudnn.h optional/warplens_gpu_calls.h)

add_folder(warplens_code app/code
    SOURCES builder.cpp child.cpp debug_info.cpp debug_types.cpp diagnostics.cpp project_files.cpp
            rewrite.cpp runner_client.cpp scratch_folder.cpp signature.cpp symbols.cpp toolchain.cpp
    USES warplens_engine warplens_runner_protocol)
target_sources(warplens_code PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp")
target_link_libraries(warplens_code PRIVATE PkgConfig::DWARF)
add_dependencies(warplens_code warplens-runner)
