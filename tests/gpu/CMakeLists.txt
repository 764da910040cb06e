find_package(GTest REQUIRED)

add_library(warplens_test_support STATIC ../support/fixture.cpp ../support/tensors.cpp)
target_link_libraries(warplens_test_support PUBLIC warplens_core)
# Tests may look into any folder.
target_include_directories(warplens_test_support PUBLIC "${WARPLENS_ROOT}")
target_compile_definitions(warplens_test_support
    PUBLIC WARPLENS_FIXTURES="${WARPLENS_ROOT}/tests/fixtures")

add_executable(kernel_tests
    cases.cpp compare_test.cpp coordinates_test.cpp core_test.cpp device_code_test.cpp dispatch_test.cpp
    fused_on_host.cpp fused_test.cpp grid_sample_test.cpp host_launcher.cpp narrow_grid_test.cpp
    pipeline_cases.cpp pipeline_test.cpp
    pipeline_text_test.cpp properties_test.cpp runners.cpp slicing_test.cpp stages_test.cpp warp_test.cpp)
target_link_libraries(kernel_tests PRIVATE
    warplens_api warplens_cuda_fused warplens_test_support GTest::gmock GTest::gtest_main)
if(hwy_FOUND)
    target_sources(kernel_tests PRIVATE cpu_pipeline_test.cpp)
endif()
if(WARPLENS_WITH_CUDA)
    target_sources(kernel_tests PRIVATE device_diff_test.cpp device_fault_test.cpp device_runner.cpp
        kernel_choice_test.cpp large_work_test.cpp tuned_kernels_test.cpp)
endif()

include(GoogleTest)
gtest_discover_tests(kernel_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
add_test(NAME cuda_architectures
    COMMAND "${CMAKE_COMMAND}" -P "${CMAKE_CURRENT_SOURCE_DIR}/architectures_test.cmake")
