find_package(Qt6 6.4 REQUIRED COMPONENTS Network Test Widgets)

set(groups answer audit boxes comparing dataset end_to_end explain grid keyboard layout matrix pipeline points probe
    reading sessions show slice viewing)
list(TRANSFORM groups APPEND _test.cpp OUTPUT_VARIABLE sources)
add_executable(window_tests main.cpp window_fixture.cpp ${sources})
set_target_properties(window_tests PROPERTIES AUTOMOC ON)
target_link_libraries(window_tests PRIVATE warplens_ui_shell warplens_app_test_support warplens_opencv
    Qt6::Network Qt6::Test)
target_precompile_headers(window_tests PRIVATE <QMainWindow> <QtTest/QTest> <filesystem> <thread>)
target_compile_options(window_tests PRIVATE -O0)
foreach(group IN LISTS groups)
    add_test(NAME window.${group} COMMAND window_tests ${group})
endforeach()

add_test(NAME window.screenshot COMMAND warplens sample:zone-plate --screenshot screenshot.png)
set_tests_properties(window.screenshot PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen)
