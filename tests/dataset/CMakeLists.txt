add_app_tests(dataset_tests dataset_run_test.cpp label_test.cpp)
