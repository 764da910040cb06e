# Builds Highway as a static part of Warplens. With no network, name its unpacked source in the
# environment variable WARPLENS_HIGHWAY_SOURCE.
include(FetchContent)
if(DEFINED ENV{WARPLENS_HIGHWAY_SOURCE})
    set(FETCHCONTENT_SOURCE_DIR_HIGHWAY "$ENV{WARPLENS_HIGHWAY_SOURCE}")
elseif(NOT FETCHCONTENT_SOURCE_DIR_HIGHWAY)
    message(STATUS "Warplens: downloading Highway. Offline, install libhwy-dev, or set "
                   "WARPLENS_HIGHWAY_SOURCE to its source folder")
endif()
FetchContent_Declare(highway
    URL https://github.com/google/highway/archive/refs/tags/1.0.3.tar.gz
    URL_HASH SHA256=566fc77315878473d9a6bd815f7de78c73734acdcb745c3dde8579560ac5440e
    DOWNLOAD_EXTRACT_TIMESTAMP OFF SYSTEM)
foreach(part CONTRIB EXAMPLES INSTALL TESTS)
    set(HWY_ENABLE_${part} OFF CACHE BOOL "")
endforeach()
set(HWY_FORCE_STATIC_LIBS ON CACHE BOOL "")
FetchContent_MakeAvailable(highway)
if(NOT TARGET hwy::hwy)
    add_library(hwy::hwy ALIAS hwy)
endif()
set(hwy_FOUND TRUE)
