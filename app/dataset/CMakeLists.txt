pkg_check_modules(LABELS REQUIRED IMPORTED_TARGET geos>=3.11 yaml-cpp)

add_library(warplens_dataset STATIC
    cut_images.cpp cut_label.cpp folder_listing.cpp labels.cpp
    located_set.cpp mask.cpp merge.cpp output_folder.cpp
    planner.cpp polygons.cpp read_coco.cpp read_labels.cpp
    read_yolo.cpp write_coco.cpp write_yolo.cpp yolo_layout.cpp
    yolo_lines.cpp)
target_link_libraries(warplens_dataset PUBLIC warplens_document PRIVATE PkgConfig::LABELS)
