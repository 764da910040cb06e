# Settings shared by the whole project and by gpu/ configured alone.
include_guard(GLOBAL)

get_filename_component(WARPLENS_ROOT "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)

option(WARPLENS_CUDA "Build the CUDA backend if nvcc is found" ON)
option(WARPLENS_TESTS "Build the tests and benchmarks" ON)
option(WARPLENS_WERROR "Treat warnings as errors" OFF)
set(WARPLENS_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# -O3 costs compile time, and only pays in the pixel loops, which ask for it.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(WARPLENS_PIXEL_LOOP_FLAGS "$<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${WARPLENS_SANITIZE}>>>:-O3>")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")

# Nearest depends on each rounding, so the compiler may not fuse a product into a sum by itself.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-ffp-contract=off>")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC 12 reports both inside correct uses of std::string and std::vector.
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict;-Wno-maybe-uninitialized>")
endif()
if(WARPLENS_WERROR)
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>")
endif()
if(WARPLENS_SANITIZE)
    add_compile_options(-fsanitize=${WARPLENS_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${WARPLENS_SANITIZE})
endif()

if(WARPLENS_CUDA AND NOT CMAKE_CUDA_COMPILER)
    # Unlike check_language, this looks again after the toolkit has been installed.
    find_program(WARPLENS_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
                 PATH_SUFFIXES bin)
    if(WARPLENS_NVCC)
        execute_process(COMMAND "${WARPLENS_NVCC}" --version OUTPUT_VARIABLE nvcc_banner)
        string(REGEX MATCH "release ([0-9]+)" _ "${nvcc_banner}")
        if(CMAKE_MATCH_1 GREATER_EQUAL 12)
            set(CMAKE_CUDA_COMPILER "${WARPLENS_NVCC}" CACHE FILEPATH "")
        else()
            message(STATUS "Warplens: ${WARPLENS_NVCC} is older than CUDA 12, which C++20 needs")
            unset(WARPLENS_NVCC CACHE)
        endif()
    endif()
endif()
if(WARPLENS_CUDA AND CMAKE_CUDA_COMPILER)
    set(WARPLENS_WITH_CUDA ON)
    # Code for 8.0 also runs on 8.6 and 8.9; later cards compile the 9.0 PTX when they first run.
    set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;90" CACHE STRING "")
    set(CMAKE_CUDA_STANDARD 20)
    enable_language(CUDA)
    if(CMAKE_VERSION VERSION_LESS 3.25.2) # Debian 12's does not know that nvcc takes C++20
        set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
        set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    endif()
    find_package(CUDAToolkit REQUIRED)
else()
    set(WARPLENS_WITH_CUDA OFF)
    message(STATUS "Warplens: building without the CUDA backend")
endif()

find_package(Threads REQUIRED)
find_package(hwy 1.0 CONFIG QUIET)
if(NOT hwy_FOUND)
    message(STATUS "Warplens: Highway was not found; building without the SIMD backend")
endif()
