find_package(GTest REQUIRED)

add_library(warplens_app_test_support STATIC ../support/fake_gpu.cpp ../support/scratch.cpp)
target_link_libraries(warplens_app_test_support
    PUBLIC warplens_export warplens_test_support)

# add_app_tests(NAME SOURCE...) runs as one process: loading the libraries takes longer than most of
# these tests. They are not optimised, as that takes longer than running them.
function(add_app_tests name)
    find_package(GTest REQUIRED)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE
        warplens_app_test_support warplens_commands warplens_opencv GTest::gmock GTest::gtest_main)
    target_compile_options(${name} PRIVATE -O0)
    add_test(NAME ${name} COMMAND ${name})
endfunction()

add_app_tests(app_tests
    apply_test.cpp cli_test.cpp document_test.cpp explain_test.cpp library_resize_test.cpp
    report_test.cpp session_test.cpp text_test.cpp)

# Apart, so that ThreadSanitizer needs only this one built.
add_executable(engine_tests engine_test.cpp)
target_link_libraries(engine_tests PRIVATE warplens_app_test_support GTest::gmock GTest::gtest_main)
add_test(NAME engine_tests COMMAND engine_tests)
# It counts the pictures of a timed drag, so it must not share the cores.
set_tests_properties(engine_tests PROPERTIES RUN_SERIAL ON)
