# run.sh builds and runs these. Other builds compile one, so that it stays in step with the code.
if(NOT WICK_SANITIZE MATCHES fuzzer)
    add_library(any_fuzzer OBJECT reader_fuzzer.cpp)
    target_compile_definitions(any_fuzzer PRIVATE FUZZED_READER="any")
    target_link_libraries(any_fuzzer PRIVATE wick_test_profiles)
    return()
endif()

foreach(reader any folded perf pprof speedscope stackprof)
    add_executable(${reader}_fuzzer reader_fuzzer.cpp)
    target_compile_definitions(${reader}_fuzzer PRIVATE FUZZED_READER="${reader}")
    target_link_libraries(${reader}_fuzzer PRIVATE wick_test_profiles)
    target_link_options(${reader}_fuzzer PRIVATE -fsanitize=fuzzer)
endforeach()
