pkg_check_modules(HANDING_OVER REQUIRED IMPORTED_TARGET icu-uc libzip>=1.6)

file(READ style.css style)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS style.css)
file(CONFIGURE OUTPUT style.inc @ONLY CONTENT "R\"css(@style@)css\"\n")

add_folder(warplens_report app/report
    SOURCES audit_chapter.cpp audit_example.cpp chapters.cpp code_files.cpp command.cpp exhibit.cpp
            figure.cpp findings.cpp html.cpp legend.cpp magnifier.cpp pack.cpp pack_contents.cpp
            packed_labels.cpp page.cpp report.cpp unpack.cpp zip_writer.cpp
    USES warplens_audit)
target_include_directories(warplens_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(warplens_report PRIVATE warplens_dataset warplens_opencv PkgConfig::HANDING_OVER)
set_source_files_properties(page.cpp PROPERTIES COMPILE_DEFINITIONS WARPLENS_VERSION="${PROJECT_VERSION}")
