add_executable(bench_sampling sampling.cpp)
target_link_libraries(bench_sampling PRIVATE wick wick_workloads profiler)

add_executable(bench_plain off.cpp)
add_executable(bench_off off.cpp)
target_link_libraries(bench_off PRIVATE wick)
