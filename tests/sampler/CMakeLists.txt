add_library(wick_workloads STATIC workloads.cpp)
target_include_directories(wick_workloads PUBLIC ..)
target_compile_options(wick_workloads PRIVATE -O2 -g -fno-sanitize=all)
target_link_libraries(wick_workloads PUBLIC Threads::Threads)

set(unoptimised -O0)
set(optimised -O2)
set(with_frame_pointers -O2 -fno-omit-frame-pointer)
foreach(build unoptimised optimised with_frame_pointers)
    add_library(waiters_${build} OBJECT waiters.cpp)
    target_include_directories(waiters_${build} PRIVATE ..)
    target_compile_definitions(waiters_${build} PRIVATE BUILD=${build})
    target_compile_options(waiters_${build} PRIVATE ${${build}} -fno-sanitize=all)
    list(APPEND waiters waiters_${build})
endforeach()

wick_test(sampler SOURCES cpu_test.cpp wall_test.cpp events_test.cpp
    USES wick wick_os wick_workloads ${waiters} NEEDS wick_cli TIMING)

wick_test(scheduler SOURCES scheduler_test.cpp USES wick_sampler)

add_executable(restricted_host restricted_host.cpp)
target_link_libraries(restricted_host PRIVATE wick_workloads)

wick_test(unsampled SOURCES unsampled_test.cpp symbol_versions_test.cpp
    USES wick wick_os NEEDS wick_cli restricted_host LABEL plain TIMING)
