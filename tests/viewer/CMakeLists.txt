add_executable(viewer_profiles profiles.cpp)
target_link_libraries(viewer_profiles PRIVATE wick_formats wick_test_time_ranges)
target_compile_options(viewer_profiles PRIVATE -O0)

wick_browser_test(viewer all.js)
