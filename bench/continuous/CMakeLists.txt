add_executable(bench_continuous_server server.cpp)
target_link_libraries(bench_continuous_server PRIVATE wick::remote wick_httplib Threads::Threads)
target_compile_options(bench_continuous_server PRIVATE -g)

add_executable(bench_continuous_churn churn.cpp)
target_link_libraries(bench_continuous_churn PRIVATE wick wick_workloads)
add_dependencies(bench_continuous_churn first_plugin other_plugin)
target_compile_definitions(bench_continuous_churn PRIVATE
    FIRST_PLUGIN="$<TARGET_FILE:first_plugin>" OTHER_PLUGIN="$<TARGET_FILE:other_plugin>")
