add_folder(warplens_fuzz_targets tests/fuzz SOURCES targets.cpp USES warplens_boxes warplens_dataset)

# Compiled in every build, so that it is linted too.
add_library(warplens_fuzz_entry OBJECT fuzzer.cpp)
target_link_libraries(warplens_fuzz_entry PUBLIC warplens_fuzz_targets)

if(WARPLENS_SANITIZE MATCHES "fuzzer")
    add_executable(fuzzer)
    target_link_libraries(fuzzer PRIVATE warplens_fuzz_entry)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
