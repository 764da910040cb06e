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
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_library(MUPARSER_LIBRARY muparser REQUIRED)

add_folder(warplens_text app/text SOURCES grid_text.cpp matrix_text.cpp USES warplens_core fmt::fmt)

add_subdirectory(io)
add_subdirectory(points)

add_folder(warplens_document app/document
    SOURCES document.cpp formula.cpp grid_generator.cpp grid_recipe.cpp input_file.cpp job.cpp
            json_text.cpp like_options.cpp matrix_parts.cpp moved_values.cpp overrides.cpp
            pipeline_file.cpp preprocessor.cpp recipe_grid.cpp session.cpp session_version_1.cpp
            starter.cpp stored_numbers.cpp
    USES warplens_io warplens_points warplens_backend warplens_compare nlohmann_json::nlohmann_json)
target_link_libraries(warplens_document PRIVATE "${MUPARSER_LIBRARY}")

add_folder(warplens_intake app/intake SOURCES examples.cpp file_roles.cpp USES warplens_boxes warplens_document)
target_link_libraries(warplens_intake PRIVATE warplens_opencv)

add_folder(warplens_render app/render SOURCES heatmap.cpp montage.cpp picture.cpp USES warplens_io warplens_compare)
target_link_libraries(warplens_render PRIVATE warplens_opencv)

add_folder(warplens_engine app/engine
    SOURCES backends.cpp comparison.cpp engine.cpp file_side.cpp grid_survey.cpp lane.cpp
            part_errors.cpp preview.cpp probe.cpp side_tolerance.cpp sweep.cpp timing_survey.cpp trace.cpp
    USES warplens_document warplens_render)

add_folder(warplens_export app/export
    SOURCES code.cpp command_line.cpp export.cpp python_code.cpp result_image.cpp tile_manifest.cpp
            tiles.cpp warp_code.cpp
    USES warplens_engine)

add_folder(warplens_explain app/explain
    SOURCES agreement.cpp alignment.cpp answer.cpp candidate.cpp causes.cpp colour_trip.cpp defects.cpp
            departures.cpp description.cpp detail.cpp displacement.cpp evidence.cpp explain.cpp
            features.cpp fitted_filters.cpp fronts.cpp geometry_departure.cpp grid_search.cpp headline.cpp
            inquiry.cpp intent.cpp match.cpp memory_mistakes.cpp mistakes.cpp moved_sources.cpp nearest_fit.cpp
            outline.cpp paddings.cpp placement.cpp placements.cpp probe_image.cpp residual_hints.cpp
            seams.cpp search.cpp simple_numbers.cpp trials.cpp value_fit.cpp value_map.cpp verify.cpp
    USES warplens_export)
target_link_libraries(warplens_explain
    PRIVATE warplens_opencv "${OPENCV_features2d_LIBRARY}" "${OPENCV_calib3d_LIBRARY}")

add_subdirectory(dataset)
add_subdirectory(boxes)
add_subdirectory(runner)
add_subdirectory(code)
add_subdirectory(binding)
add_subdirectory(audit)
add_subdirectory(report)

add_folder(warplens_commands app/cli
    SOURCES audit_command.cpp check_command.cpp check_pairs.cpp cli.cpp compute_commands.cpp dataset_command.cpp
            explain_command.cpp file_commands.cpp file_pairs.cpp inspect_commands.cpp junit.cpp
            given_session.cpp progress_line.cpp reading.cpp report.cpp report_option.cpp settings.cpp
            unmap_command.cpp verdict.cpp
    USES warplens_report warplens_dataset)
pkg_check_modules(XML REQUIRED IMPORTED_TARGET icu-uc pugixml)
target_link_libraries(warplens_commands PRIVATE warplens_boxes CLI11::CLI11 PkgConfig::XML)
target_compile_definitions(warplens_commands PRIVATE WARPLENS_VERSION="${PROJECT_VERSION}")

add_executable(warplens-cli cli/main.cpp)
target_link_libraries(warplens-cli PRIVATE warplens_commands)
