# Gives wick::benchmark and wick::benchmark_main. Google Benchmark's classes differ between its versions, so these are
# compiled in the project that uses them, against its own copy, and only if it does. This directory is installed too.
add_library(wick_benchmark STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/run_benchmarks.cpp
    ${CMAKE_CURRENT_LIST_DIR}/timed_loops.cpp ${CMAKE_CURRENT_LIST_DIR}/wrap_check.cpp)
target_link_libraries(wick_benchmark PUBLIC wick::wick $<TARGET_NAME_IF_EXISTS:benchmark::benchmark>)

file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/linker_options.txt wick_linker_options)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/linker_options.txt)
list(TRANSFORM wick_linker_options PREPEND LINKER:)
target_link_options(wick_benchmark INTERFACE ${wick_linker_options})

if(TARGET benchmark::benchmark)
    include(${CMAKE_CURRENT_LIST_DIR}/ExcludeFromLto.cmake)
    wick_exclude_from_lto(benchmark::benchmark wick_benchmark)
endif()

add_library(wick_benchmark_main STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/benchmark_main.cpp)
target_link_libraries(wick_benchmark_main PUBLIC wick_benchmark)

# CXX_STANDARD does not propagate to consumers. From C++20 on, CMake's module scan would need clang-scan-deps.
set_target_properties(wick_benchmark wick_benchmark_main PROPERTIES
    CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_SCAN_FOR_MODULES OFF POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
add_library(wick::benchmark ALIAS wick_benchmark)
add_library(wick::benchmark_main ALIAS wick_benchmark_main)
