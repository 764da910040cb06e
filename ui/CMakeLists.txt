find_package(Qt6 6.4 REQUIRED COMPONENTS Network PrintSupport Widgets)
find_package(QCustomPlotQt6 REQUIRED)

# One library, so that the tests drive the very window that users get.
add_library(warplens_ui STATIC
    canvas/axis_diagram.cpp canvas/colour_bar.cpp canvas/difference_pane.cpp canvas/drawing.cpp
    canvas/image_view.cpp canvas/inspect_view.cpp canvas/modes_view.cpp canvas/pane.cpp
    common/qt_text.cpp common/theme.cpp common/widgets.cpp
    dataset/dataset_panel.cpp dataset/export_dialog.cpp dataset/label_lists.cpp
    dataset/label_model.cpp dataset/planner_chart.cpp
    editors/controls.cpp editors/form.cpp editors/grid_editor.cpp editors/grid_table.cpp
    editors/slice_editor.cpp editors/warp_editor.cpp
    explain/explain_panel.cpp explain/finding_list.cpp
    model/model.cpp model/viewport.cpp model/worker.cpp model/workspace.cpp
    overlays/grid_mesh.cpp overlays/handle_overlay.cpp overlays/label_marks.cpp
    overlays/matrix_handles.cpp overlays/output_marks.cpp overlays/probe_taps.cpp
    overlays/tiles.cpp overlays/wipe.cpp
    panels/display_bar.cpp panels/file_list.cpp panels/message_bar.cpp panels/probe_panel.cpp
    panels/side_chooser.cpp panels/status_line.cpp panels/verdict_bar.cpp panels/work_bar.cpp
    plots/plot.cpp plots/plot_contents.cpp plots/plot_panel.cpp
    window/commands.cpp window/dialogs.cpp window/exporter.cpp window/main_window.cpp
    window/opener.cpp window/preferences.cpp window/reading_dialog.cpp window/recovery.cpp
    window/sessions.cpp window/show_channel.cpp)
set_target_properties(warplens_ui PROPERTIES AUTOMOC ON)
# QCustomPlot is under the GPL, and is linked into the desktop application alone.
target_link_libraries(warplens_ui
    PUBLIC warplens_dataset warplens_explain warplens_export Qt6::Widgets
    PRIVATE QCustomPlotQt6::QCustomPlotQt6 Qt6::Network)
target_compile_definitions(warplens_ui PUBLIC WARPLENS_VERSION="${PROJECT_VERSION}")
target_precompile_headers(warplens_ui PRIVATE <QPainter> <QWidget> <filesystem> <sstream> <thread>)

add_executable(warplens main.cpp)
target_link_libraries(warplens PRIVATE warplens_ui)
qt_add_resources(warplens icons PREFIX / BASE ../resources FILES ../resources/warplens.png)
