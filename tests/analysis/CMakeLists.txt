add_library(wick_test_sketch STATIC sketch.cpp)
target_link_libraries(wick_test_sketch PUBLIC wick wick_model)

add_library(wick_test_time_ranges STATIC time_range_table.cpp)
target_link_libraries(wick_test_time_ranges PUBLIC wick_test_sketch)
target_compile_options(wick_test_time_ranges PRIVATE -O0)
target_compile_definitions(wick_test_time_ranges PRIVATE
    TIME_RANGE_TABLE_PATH="${CMAKE_CURRENT_SOURCE_DIR}/time_ranges.txt")

wick_test(analysis SOURCES filter_test.cpp time_range_test.cpp top_test.cpp diff_test.cpp noise_test.cpp
    USES wick_test_time_ranges)
