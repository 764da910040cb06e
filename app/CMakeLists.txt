# Everything that the product does, with no Qt.

# OpenCVConfig.cmake comes only with all of OpenCV's modules, and four are enough.
find_path(OPENCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv4 REQUIRED)
add_library(warplens_opencv INTERFACE)
target_include_directories(warplens_opencv SYSTEM INTERFACE "${OPENCV_INCLUDE_DIR}")
foreach(module core imgproc)
    find_library(OPENCV_${module}_LIBRARY opencv_${module} REQUIRED)
    target_link_libraries(warplens_opencv INTERFACE "${OPENCV_${module}_LIBRARY}")
endforeach()

find_library(OPENCV_features2d_LIBRARY opencv_features2d REQUIRED)
find_library(OPENCV_calib3d_LIBRARY opencv_calib3d REQUIRED)

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_library(MUPARSER_LIBRARY muparser REQUIRED)

add_library(warplens_text STATIC text/grid_text.cpp text/matrix_text.cpp text/numbers.cpp)
target_link_libraries(warplens_text PUBLIC warplens_core)

add_subdirectory(io)

add_library(warplens_resize STATIC
    resize/resize.cpp resize/resize_code.cpp resize/resize_tolerance.cpp resize/separable.cpp)
target_link_libraries(warplens_resize PUBLIC warplens_text warplens_compare PRIVATE warplens_opencv)

add_library(warplens_document STATIC
    document/document.cpp document/formula.cpp document/grid_generator.cpp document/grid_recipe.cpp
    document/input_file.cpp document/job.cpp document/json_text.cpp document/matrix_parts.cpp
    document/moved_values.cpp document/session.cpp document/snippets.cpp document/starter.cpp
    document/stored_numbers.cpp document/value_map.cpp)
target_link_libraries(warplens_document
    PUBLIC warplens_io warplens_resize warplens_backend warplens_compare nlohmann_json::nlohmann_json
    PRIVATE "${MUPARSER_LIBRARY}")

add_library(warplens_render STATIC render/heatmap.cpp render/picture.cpp)
target_link_libraries(warplens_render PUBLIC warplens_io warplens_compare PRIVATE warplens_opencv)

add_library(warplens_engine STATIC
    engine/backends.cpp engine/comparison.cpp engine/engine.cpp
    engine/grid_survey.cpp engine/lane.cpp engine/preview.cpp engine/probe.cpp engine/side_tolerance.cpp
    engine/sweep.cpp engine/timing_survey.cpp)
target_link_libraries(warplens_engine PUBLIC warplens_document warplens_render)

add_subdirectory(export)

add_library(warplens_explain STATIC
    explain/alignment.cpp explain/causes.cpp explain/defects.cpp explain/description.cpp
    explain/evidence.cpp explain/explain.cpp explain/features.cpp explain/fit.cpp
    explain/load_fit.cpp explain/memory_mistakes.cpp explain/mistakes.cpp explain/nearest_fit.cpp
    explain/placements.cpp explain/probe_image.cpp explain/residual_hints.cpp explain/search.cpp
    explain/trials.cpp explain/value_fit.cpp explain/verify.cpp)
target_link_libraries(warplens_explain PUBLIC warplens_document
    PRIVATE warplens_opencv "${OPENCV_features2d_LIBRARY}" "${OPENCV_calib3d_LIBRARY}")

add_subdirectory(dataset)

add_library(warplens_commands STATIC
    cli/check_command.cpp cli/cli.cpp cli/compute_commands.cpp cli/dataset_command.cpp cli/explain_command.cpp
    cli/file_commands.cpp cli/inspect_commands.cpp cli/progress_line.cpp cli/reading.cpp
    cli/report.cpp cli/settings.cpp cli/verdict.cpp)
target_link_libraries(warplens_commands
    PUBLIC warplens_dataset warplens_explain warplens_export PRIVATE CLI11::CLI11)
target_compile_definitions(warplens_commands PRIVATE WARPLENS_VERSION="${PROJECT_VERSION}")

add_executable(warplens-cli cli/main.cpp)
target_link_libraries(warplens-cli PRIVATE warplens_commands)
