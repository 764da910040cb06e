add_app_tests(dataset_tests
    dataset_run_test.cpp folder_safety_test.cpp label_kinds_test.cpp label_test.cpp)
