add_executable(bench_make_input make_input.cpp)
target_link_libraries(bench_make_input PRIVATE fmt::fmt)
