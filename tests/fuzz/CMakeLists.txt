add_library(warplens_fuzz_targets STATIC fuzzer.cpp targets.cpp)
target_link_libraries(warplens_fuzz_targets PUBLIC warplens_document)

if(WARPLENS_SANITIZE MATCHES "fuzzer")
    add_executable(fuzzer fuzzer.cpp)
    target_link_libraries(fuzzer PRIVATE warplens_fuzz_targets)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
