pkg_check_modules(CALIBRATIONS REQUIRED IMPORTED_TARGET pugixml yaml-cpp)

add_folder(warplens_points app/points
    SOURCES calibration_text.cpp camera.cpp number_tree.cpp point_fit.cpp point_targets.cpp points_text.cpp
    USES warplens_text)
target_link_libraries(warplens_points
    PRIVATE warplens_opencv "${OPENCV_calib3d_LIBRARY}" PkgConfig::CALIBRATIONS)
