find_package(GTest REQUIRED)

# These see only what a user does: the shared library and its public headers.
add_executable(api_tests host_test.cpp pipeline_test.cpp)
target_link_libraries(api_tests PRIVATE Warplens::warplens GTest::gmock GTest::gtest_main)
set_target_properties(api_tests PROPERTIES CXX_STANDARD 17)
if(WARPLENS_WITH_CUDA)
    target_sources(api_tests PRIVATE context_test.cpp device_test.cpp existing_caller_test.cpp)
    target_include_directories(api_tests PRIVATE "${WARPLENS_ROOT}")
    target_link_libraries(api_tests PRIVATE CUDA::cudart_static)
endif()
add_test(NAME api_tests COMMAND api_tests)
