# Settings shared by the whole project and by gpu/ configured alone.
include_guard(GLOBAL)
include(GNUInstallDirs)

get_filename_component(WARPLENS_ROOT "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)

option(WARPLENS_CUDA "Build the CUDA backend if nvcc is found" ON)
option(WARPLENS_TESTS "Build the tests and benchmarks" ON)
option(WARPLENS_PYTHON "Build the Python modules, which need pybind11" OFF)
option(WARPLENS_FETCH_HIGHWAY "Download and build Highway if the system has none" OFF)
option(WARPLENS_WERROR "Treat warnings as errors" OFF)
option(WARPLENS_ONE_SIMD_TARGET "Build the SIMD backend only for the baseline, to save time" OFF)
set(WARPLENS_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11)
    message(FATAL_ERROR "g++ ${CMAKE_CXX_COMPILER_VERSION} lacks parts of C++20 that Warplens uses. "
                        "Install g++ 12 or later, and name it in the environment variable CXX.")
endif()

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# -O3 costs compile time, and only pays in the pixel loops, which ask for it.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
if(NOT WARPLENS_SANITIZE)
    set(WARPLENS_PIXEL_LOOP_FLAGS "$<$<CONFIG:Release>:-O3>")
endif()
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
    # On Arm it remarks on calls that differ from those of g++ 9, which cannot compile this code.
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
        add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-psabi>")
    endif()
endif()
if(WARPLENS_WERROR)
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>")
endif()
if(WARPLENS_SANITIZE)
    add_compile_options(-fsanitize=${WARPLENS_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${WARPLENS_SANITIZE})
endif()

include("${CMAKE_CURRENT_LIST_DIR}/cuda_toolkit.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/folders.cmake")

find_package(Threads REQUIRED)
find_package(hwy 1.0 CONFIG QUIET)
if(NOT hwy_FOUND AND WARPLENS_FETCH_HIGHWAY)
    include("${CMAKE_CURRENT_LIST_DIR}/fetch_highway.cmake")
elseif(NOT hwy_FOUND)
    message(STATUS "Warplens: Highway was not found; building without the SIMD backend")
endif()
