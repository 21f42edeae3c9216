add_executable(bench_cost cost.cpp)
wick_add_folders()
