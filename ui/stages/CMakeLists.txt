add_ui_folder(stages
    SOURCES form.cpp grid_editor.cpp grid_editor_camera.cpp grid_mesh.cpp grid_table.cpp
            matrix_handles.cpp number_fields.cpp outline_handles.cpp pair_table.cpp point_marks.cpp
            point_tool.cpp points_panel.cpp
            settings_editor.cpp slice_editor.cpp stage_editors.cpp stage_row.cpp stage_strip.cpp
            text_dialog.cpp tiles.cpp warp_editor.cpp warp_geometry.cpp
    USES warplens_ui_canvas)
