# embed_files(OUTPUT FOLDER NAME...) writes a source that defines embeddedFiles() with those files.
function(embed_files output folder)
    set(entries "")
    foreach(name ${ARGN})
        file(READ "${folder}/${name}" text)
        string(APPEND entries "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/${name}")
    endforeach()
    file(CONFIGURE OUTPUT "${output}" @ONLY CONTENT [[
#include "app/code/toolchain.h"

std::span<const warplens::code::EmbeddedFile> warplens::code::embeddedFiles() {
    static constexpr EmbeddedFile all[] = {
@entries@    };
    return all;
}
]])
endfunction()
