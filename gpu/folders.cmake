# Each folder is a library that can include only its own headers and those of the folders that it
# links. Its include path holds a link to the folder itself, and nothing else, so an include that
# runs upward is not found.
include_guard(GLOBAL)

# add_folder(TARGET FOLDER [SOURCES FILE...] [USES TARGET...])
# FOLDER is from the project's root, and the sources are from FOLDER.
function(add_folder target folder)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;USES")
    set(includes "${CMAKE_BINARY_DIR}/folders/${target}")
    cmake_path(GET folder PARENT_PATH parent)
    file(MAKE_DIRECTORY "${includes}/${parent}")
    file(CREATE_LINK "${WARPLENS_ROOT}/${folder}" "${includes}/${folder}" SYMBOLIC)

    set(scope INTERFACE)
    if(arg_SOURCES)
        set(scope PUBLIC)
        list(TRANSFORM arg_SOURCES PREPEND "${WARPLENS_ROOT}/${folder}/")
        add_library(${target} STATIC ${arg_SOURCES})
    else()
        add_library(${target} INTERFACE)
    endif()
    target_include_directories(${target} ${scope} "${includes}")
    target_link_libraries(${target} ${scope} ${arg_USES})
endfunction()
