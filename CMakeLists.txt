cmake_minimum_required(VERSION 3.25)
project(wick VERSION 0.1.0 DESCRIPTION "A sampling profiler that draws its own flame graphs" LANGUAGES CXX)

option(WICK_DEVELOPER "Build wick's tests, samples and benchmarks, with warnings as errors" OFF)
option(WICK_COMMAND "Build the wick command as well as the library" ${PROJECT_IS_TOP_LEVEL})
set(WICK_SANITIZE "" CACHE STRING "Sanitizers to build wick with, as for -fsanitize=")

include(GNUInstallDirs)
include(cmake/Parts.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(lib)
include(cmake/Install.cmake)

if(WICK_DEVELOPER)
    enable_testing()
    add_subdirectory(samples)
    add_subdirectory(tests)
    add_subdirectory(bench)
elseif(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(samples EXCLUDE_FROM_ALL)
endif()
