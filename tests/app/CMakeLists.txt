find_package(GTest REQUIRED)

add_library(warplens_app_test_support STATIC ../support/fake_gpu.cpp ../support/scratch.cpp)
target_link_libraries(warplens_app_test_support PUBLIC warplens_export warplens_test_support)

add_executable(app_tests
    behaviour_test.cpp cli_test.cpp dataset_run_test.cpp document_test.cpp explain_test.cpp
    export_test.cpp formats_test.cpp io_test.cpp label_test.cpp round_trip_test.cpp text_test.cpp)
target_link_libraries(app_tests PRIVATE warplens_commands warplens_fuzz_targets warplens_opencv)
# Optimising these takes longer than running them.
target_compile_options(app_tests PRIVATE -O0)
# Apart, so that ThreadSanitizer needs only this one built.
add_executable(engine_tests engine_test.cpp)

foreach(tests app_tests engine_tests)
    target_link_libraries(${tests} PRIVATE warplens_app_test_support GTest::gmock GTest::gtest_main)
    # One process each: loading the libraries takes longer than most of these tests.
    add_test(NAME ${tests} COMMAND ${tests})
endforeach()
# It counts the pictures of a timed drag, so it must not share the cores.
set_tests_properties(engine_tests PROPERTIES RUN_SERIAL ON)
