add_app_tests(file_tests export_test.cpp formats_test.cpp io_test.cpp moved_values_test.cpp round_trip_test.cpp)
target_link_libraries(file_tests PRIVATE warplens_fuzz_targets)
