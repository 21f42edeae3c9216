add_library(wick_test_profiles STATIC profiles.cpp)
target_include_directories(wick_test_profiles PUBLIC .)
target_link_libraries(wick_test_profiles PUBLIC wick_formats)
target_compile_options(wick_test_profiles PRIVATE -O0)

wick_test(formats SOURCES import_test.cpp pprof_test.cpp saving_test.cpp text_test.cpp USES wick_test_profiles wick_api)
wick_test(speedscope SOURCES browser_test.cpp USES wick_test_profiles LABEL plain)
