# The process in which users' code runs. It needs no shared library that the user's might clash with.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost CONFIG REQUIRED COMPONENTS context)
find_library(FFI_LIBRARY NAMES libffi_pic.a ffi REQUIRED)

add_folder(warplens_runner_protocol app/runner USES nlohmann_json::nlohmann_json)

add_executable(warplens-runner
    arena.cpp emulated_machine.cpp gpu_machine.cpp hooks.cpp last_words.cpp library.cpp main.cpp
    prepared_call.cpp threads.cpp tracer.cpp)
target_link_libraries(warplens-runner
    PRIVATE warplens_runner_protocol warplens_core Boost::context "${FFI_LIBRARY}" ${CMAKE_DL_LIBS})
target_link_options(warplens-runner PRIVATE "LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/exports.list")
