add_library(timed_work STATIC timed_work.cpp)
target_link_libraries(timed_work PUBLIC wick_workloads)
target_compile_options(timed_work PRIVATE -O0)

add_library(google_benchmarks OBJECT google_subject.cpp)
target_link_libraries(google_benchmarks PUBLIC benchmark::benchmark timed_work)

add_executable(google_subject)
target_link_libraries(google_subject PRIVATE google_benchmarks wick::benchmark_main)

add_executable(google_own_main google_own_main.cpp)
target_link_libraries(google_own_main PRIVATE google_benchmarks wick::benchmark)

# The archives are linked as files, which leaves out the linker options of their targets.
add_executable(google_four_wraps)
target_link_libraries(google_four_wraps PRIVATE
    $<TARGET_FILE:wick_benchmark_main> $<TARGET_FILE:wick_benchmark> google_benchmarks wick)
add_dependencies(google_four_wraps wick_benchmark_main)
foreach(function 16StartKeepRunning 17FinishKeepRunning 11PauseTiming 12ResumeTiming)
    target_link_options(google_four_wraps PRIVATE LINKER:--wrap=_ZN9benchmark5State${function}Ev)
endforeach()

get_target_property(benchmark_library_type benchmark::benchmark TYPE)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND benchmark_library_type STREQUAL SHARED_LIBRARY)
    add_executable(google_lto google_lto_mock.cpp ${PROJECT_SOURCE_DIR}/lib/integrations/wrap_check.cpp)
    target_link_libraries(google_lto PRIVATE google_benchmarks wick::benchmark_main)
    target_compile_options(google_lto PRIVATE -flto)
    target_link_options(google_lto PRIVATE -flto=auto)
    set(lto_subject google_lto)
endif()

add_executable(catch_subject catch_subject.cpp catch_main.cpp)
target_link_libraries(catch_subject PRIVATE wick timed_work Catch2::Catch2)
target_compile_definitions(catch_subject PRIVATE CATCH_CONFIG_ENABLE_BENCHMARKING)
target_compile_options(catch_subject PRIVATE -O0)
set_target_properties(catch_subject PROPERTIES CXX_STANDARD 17)

wick_test(integrations SOURCES google_test.cpp link_test.cpp catch_test.cpp USES wick benchmark::benchmark
    NEEDS google_subject google_own_main google_four_wraps ${lto_subject} catch_subject wick_cli)
wick_test(samples SOURCES samples_test.cpp USES wick NEEDS sample_requests sample_allocations LABEL plain)

# Gives clang-tidy a compile command for the sources that link_test.cpp builds as a separate project.
add_library(lto_sources OBJECT EXCLUDE_FROM_ALL lto/framework.cpp lto/program.cpp lto/wrapper.cpp)
