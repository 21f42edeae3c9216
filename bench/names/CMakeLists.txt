add_executable(bench_names names.cpp)
target_link_libraries(bench_names PRIVATE wick_symbols)

# run.sh compiles the subject by itself. This gives the linter a compile command.
add_library(bench_names_subject OBJECT EXCLUDE_FROM_ALL subject.cpp)
