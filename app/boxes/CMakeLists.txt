add_folder(warplens_boxes app/boxes
    SOURCES box_tree.cpp detections.cpp merge_boxes.cpp unmap.cpp write_results.cpp
    USES warplens_engine)
