pkg_check_modules(LABELS REQUIRED IMPORTED_TARGET geos>=3.11 yaml-cpp)

add_folder(warplens_dataset app/dataset SOURCES
    cut_images.cpp cut_label.cpp data_file.cpp dota_lines.cpp earlier_export.cpp exif_rule.cpp
    export_job.cpp export_layout.cpp folder_listing.cpp folder_lock.cpp image_cutter.cpp
    label_files.cpp label_lines.cpp label_writers.cpp labels.cpp located_set.cpp mask.cpp merge.cpp
    oriented_box.cpp output_folder.cpp planner.cpp polygons.cpp read_coco.cpp read_label_files.cpp
    read_labels.cpp semantic_mask.cpp write_coco.cpp write_dota.cpp write_yolo.cpp yolo_layout.cpp
    yolo_lines.cpp
    USES warplens_engine)
target_link_libraries(warplens_dataset PRIVATE PkgConfig::LABELS warplens_opencv)
