find_package(Qt6 6.4 REQUIRED COMPONENTS Network PrintSupport Svg Widgets)
find_package(QCustomPlotQt6 REQUIRED)

# Libraries, so that the tests drive the very window that users get.
function(add_ui_folder name)
    add_folder(warplens_ui_${name} ui/${name} ${ARGN})
    set_target_properties(warplens_ui_${name} PROPERTIES AUTOMOC ON)
endfunction()

add_ui_folder(model
    SOURCES code_model.cpp diagnosis.cpp label_model.cpp model.cpp qt_text.cpp stage_choice.cpp
            thumbnails.cpp viewport.cpp worker.cpp workspace.cpp
    USES warplens_audit warplens_dataset warplens_intake Qt6::Widgets)
add_ui_folder(services
    SOURCES exporter.cpp file_places.cpp opener.cpp preferences.cpp recovery.cpp sessions.cpp
            show_channel.cpp stored_view.cpp
    USES warplens_report warplens_ui_model Qt6::Network)
add_ui_folder(widgets
    SOURCES code_box.cpp command_palette.cpp controls.cpp dialogs.cpp file_list.cpp flat_style.cpp icons.cpp
            manual.cpp message_bar.cpp reading_dialog.cpp theme.cpp widgets.cpp work_bar.cpp
    USES warplens_ui_services Qt6::Svg)
add_ui_folder(canvas
    SOURCES axis_diagram.cpp colour_bar.cpp difference_pane.cpp drawing.cpp handle_overlay.cpp
            image_view.cpp modes_view.cpp output_marks.cpp pane.cpp probe_taps.cpp wipe.cpp
    USES warplens_ui_widgets)
add_ui_folder(plots
    SOURCES part_bars.cpp plot.cpp plot_contents.cpp plot_panel.cpp
    USES warplens_ui_widgets)
add_subdirectory(stages)
add_ui_folder(explain
    SOURCES explain_panel.cpp finding_list.cpp
    USES warplens_ui_stages)
add_ui_folder(audit
    SOURCES audit_panel.cpp binding_editor.cpp code_view.cpp
    USES warplens_ui_widgets)
add_ui_folder(dataset
    SOURCES dataset_panel.cpp export_dialog.cpp label_lists.cpp label_marks.cpp planner_chart.cpp
    USES warplens_ui_stages warplens_ui_plots)
add_subdirectory(boxes)
add_ui_folder(shell
    SOURCES answer.cpp answer_banner.cpp commands.cpp display_bar.cpp file_commands.cpp inspect_view.cpp
            intake.cpp keyboard.cpp main_window.cpp probe_panel.cpp side_chooser.cpp status_line.cpp
            tab_stops.cpp tool_bar.cpp view_commands.cpp welcome.cpp workbench.cpp
    USES warplens_ui_audit warplens_ui_boxes warplens_ui_dataset warplens_ui_explain)

# A library of their own, so that a change of the manual compiles nothing else.
add_library(warplens_ui_resources OBJECT)
target_link_libraries(warplens_ui_resources PRIVATE Qt6::Core)
qt_add_resources(warplens_ui_resources icons PREFIX / BASE ../resources
    FILES ../resources/icons.svg ../resources/warplens.png)
file(GLOB manual CONFIGURE_DEPENDS ../CHANGELOG.md ../docs/*.md ../docs/images/*)
qt_add_resources(warplens_ui_resources manual PREFIX / BASE .. FILES ${manual})
target_link_libraries(warplens_ui_shell INTERFACE $<TARGET_OBJECTS:warplens_ui_resources>)

# QCustomPlot is under the GPL, and is linked into the desktop application alone.
target_link_libraries(warplens_ui_plots PRIVATE QCustomPlotQt6::QCustomPlotQt6)
target_compile_definitions(warplens_ui_model PUBLIC WARPLENS_VERSION="${PROJECT_VERSION}")

add_executable(warplens main.cpp)
target_link_libraries(warplens PRIVATE warplens_ui_shell)

