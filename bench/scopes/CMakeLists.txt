add_executable(bench_scopes scopes.cpp)
target_link_libraries(bench_scopes PRIVATE wick profiler)
