# Finds nvcc and a host compiler that it accepts, and sets WARPLENS_WITH_CUDA.
include("${CMAKE_CURRENT_LIST_DIR}/cuda_architectures.cmake")

# nvcc refuses a g++ that is newer than itself, which a distribution's default often is. Only the
# .cu files use the compiler that is chosen here.
function(warplens_choose_cuda_host_compiler nvcc)
    set(trial "${CMAKE_BINARY_DIR}/CMakeFiles/host_compiler_trial.cu")
    file(WRITE "${trial}" "")
    # The environment's choice comes first, but it may have been made for another toolkit.
    foreach(name $ENV{CUDAHOSTCXX} default g++-15 g++-14 g++-13 g++-12 g++-11)
        unset(compiler)
        set(choice "")
        if(NOT name STREQUAL "default")
            find_program(compiler "${name}" NO_CACHE)
            if(NOT compiler)
                continue()
            endif()
            set(choice -ccbin "${compiler}")
        endif()
        execute_process(COMMAND "${nvcc}" ${choice} -std=c++20 --cuda "${trial}" -o "${trial}.ii"
                        RESULT_VARIABLE failure OUTPUT_VARIABLE said ERROR_VARIABLE said)
        if(NOT failure)
            set(CMAKE_CUDA_HOST_COMPILER ${compiler} PARENT_SCOPE)
            unset(ENV{CUDAHOSTCXX})
            return()
        endif()
        string(REGEX MATCH "[^\n]*(error|ERROR|fatal)[^\n]*" said "${said}")
        string(APPEND refusals "\n  ${name}: ${said}")
    endforeach()
    message(FATAL_ERROR
        "${nvcc} works with none of this machine's compilers:${refusals}\n"
        "Install a g++ that it supports, or a newer CUDA Toolkit. To build for the CPU alone, "
        "configure with -DWARPLENS_CUDA=OFF.")
endfunction()

if(WARPLENS_CUDA AND NOT CMAKE_CUDA_COMPILER)
    # Unlike check_language, this looks again after the toolkit has been installed. A distribution's
    # old nvcc on the PATH must not hide a newer one.
    function(warplens_is_cuda_12_or_later result nvcc)
        execute_process(COMMAND "${nvcc}" --version OUTPUT_VARIABLE banner)
        if(NOT banner MATCHES "release ([0-9]+)" OR CMAKE_MATCH_1 LESS 12)
            message(STATUS "Warplens: ${nvcc} is older than CUDA 12, which C++20 needs")
            set(${result} FALSE PARENT_SCOPE)
        endif()
    endfunction()
    find_program(WARPLENS_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
                 PATH_SUFFIXES bin VALIDATOR warplens_is_cuda_12_or_later)
    if(WARPLENS_NVCC)
        set(CMAKE_CUDA_COMPILER "${WARPLENS_NVCC}" CACHE FILEPATH "")
    endif()
endif()
if(NOT WARPLENS_CUDA OR NOT CMAKE_CUDA_COMPILER)
    set(WARPLENS_WITH_CUDA OFF)
    message(STATUS "Warplens: building without the CUDA backend")
    return()
endif()
set(WARPLENS_WITH_CUDA ON)

# CMake remembers the host compiler once it has enabled CUDA in this build folder.
if(NOT CMAKE_CUDA_HOST_COMPILER AND NOT EXISTS "${CMAKE_PLATFORM_INFO_DIR}/CMakeCUDACompiler.cmake")
    warplens_choose_cuda_host_compiler("${CMAKE_CUDA_COMPILER}")
endif()

# The cache keeps the word and not the list, so each configuring sees the cards that are there now.
if(DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING "")
endif()
set(CMAKE_CUDA_ARCHITECTURES all CACHE STRING "all, native, or a list such as 86-real;90")
warplens_resolve_architectures(CMAKE_CUDA_ARCHITECTURES
    "${CMAKE_CUDA_ARCHITECTURES}" "${CMAKE_CUDA_COMPILER}")
message(STATUS "Warplens: compiling the kernels for ${CMAKE_CUDA_ARCHITECTURES}")

set(CMAKE_CUDA_STANDARD 20)
enable_language(CUDA)
if(CMAKE_VERSION VERSION_LESS 3.25.2) # Debian 12's does not know that nvcc takes C++20
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
# Otherwise programs link with the libstdc++ of nvcc's older g++, which lacks what the newer one calls.
list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX "/lib(64)?/gcc/")
# For projects that ask for 3.25, Debian 12's CMake marks nvToolsExt as deprecated, and stops if the
# toolkit no longer has it.
set(asked_for "${CMAKE_MINIMUM_REQUIRED_VERSION}")
set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
find_package(CUDAToolkit REQUIRED)
set(CMAKE_MINIMUM_REQUIRED_VERSION "${asked_for}")

# nvcc compresses only PTX by itself, and seven kinds of machine code take over 100 MB.
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>")
