add_folder(warplens_api gpu/api
    SOURCES dispatch.cpp pipeline_inputs.cpp pipeline_runner.cpp place_mapping.cpp slicer.cpp staging.cpp
    USES warplens_backend warplens_compare warplens_cuda_runtime ${CMAKE_DL_LIBS})
if(WARPLENS_WITH_CUDA)
    target_sources(warplens_api PRIVATE cuda_device.cpp gpu_pipeline.cpp)
else()
    target_sources(warplens_api PRIVATE no_device.cpp)
endif()

add_library(warplens_library SHARED c_api.cpp)
add_library(Warplens::warplens ALIAS warplens_library)
target_link_libraries(warplens_library PRIVATE warplens_api)
target_include_directories(warplens_library PUBLIC
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_definitions(warplens_library PRIVATE WARPLENS_VERSION="${PROJECT_VERSION}")
# Never unloaded, as its worker threads outlive any call.
target_link_options(warplens_library PRIVATE
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" "LINKER:-z,nodelete")
set_target_properties(warplens_library PROPERTIES
    OUTPUT_NAME warplens EXPORT_NAME warplens SOVERSION 1 INSTALL_RPATH "$ORIGIN"
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib"
    LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/Warplens")
write_basic_package_version_file(WarplensConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
file(RELATIVE_PATH prefix_from_pkgconfig "/${CMAKE_INSTALL_LIBDIR}/pkgconfig" "/")
configure_file(warplens.pc.in warplens.pc @ONLY)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
install(TARGETS warplens_library EXPORT Warplens)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT Warplens NAMESPACE Warplens:: FILE WarplensConfig.cmake DESTINATION "${package_folder}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/WarplensConfigVersion.cmake" DESTINATION "${package_folder}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/warplens.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
