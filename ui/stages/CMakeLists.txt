add_ui_folder(stages
    SOURCES form.cpp grid_editor.cpp grid_mesh.cpp grid_table.cpp matrix_handles.cpp
            settings_editor.cpp slice_editor.cpp stage_editors.cpp stage_row.cpp stage_strip.cpp
            text_dialog.cpp tiles.cpp warp_editor.cpp
    USES warplens_ui_canvas)
