add_ui_folder(boxes
    SOURCES box_marks.cpp box_places.cpp box_table.cpp boxes_model.cpp boxes_panel.cpp
    USES warplens_ui_canvas warplens_boxes)
