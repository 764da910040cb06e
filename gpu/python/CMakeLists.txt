find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m pybind11 --cmakedir
    OUTPUT_VARIABLE pybind11_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
# Debian 12's own is too old for NumPy 2.
find_package(pybind11 2.12 CONFIG REQUIRED HINTS "${pybind11_folder}")

add_folder(warplens_python_headers gpu/python USES warplens_api)
pybind11_add_module(warplens_python NO_EXTRAS borrowed_array.cpp module.cpp
    pipeline_binding.cpp)
target_link_libraries(warplens_python PRIVATE warplens_python_headers)
target_compile_definitions(warplens_python PRIVATE WARPLENS_VERSION="${PROJECT_VERSION}")
# The CUDA runtime inside must not meet PyTorch's.
target_link_options(warplens_python PRIVATE "LINKER:--exclude-libs,ALL")

# The build folder's python/ can go on the PYTHONPATH as it is.
set(packages "${CMAKE_BINARY_DIR}/python")
set_target_properties(warplens_python PROPERTIES
    OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${packages}/warplens" INSTALL_RPATH "$ORIGIN/lib")
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*.py */*.pyi */py.typed)
foreach(source IN LISTS sources)
    configure_file("${source}" "${packages}/${source}" COPYONLY)
endforeach()

if(SKBUILD)
    set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME python)
    install(TARGETS warplens_python DESTINATION warplens)
    if(highway_SOURCE_DIR)
        set(highway_licence "${highway_SOURCE_DIR}/LICENSE")
    elseif(hwy_FOUND)
        set(highway_licence /usr/share/doc/libhwy-dev/copyright)
        get_target_property(kind hwy::hwy TYPE)
        if(kind STREQUAL "SHARED_LIBRARY")
            install(FILES "$<TARGET_FILE:hwy::hwy>" DESTINATION warplens/lib
                    RENAME "$<TARGET_SONAME_FILE_NAME:hwy::hwy>")
        endif()
    endif()
    install(FILES ${highway_licence} DESTINATION warplens/lib RENAME highway-licence.txt OPTIONAL)
endif()
