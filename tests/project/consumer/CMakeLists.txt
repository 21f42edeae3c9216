cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(WICK_URL)
    find_package(benchmark REQUIRED)
    include(FetchContent)
    FetchContent_Declare(wick GIT_REPOSITORY ${WICK_URL} GIT_TAG main)
    FetchContent_MakeAvailable(wick)
else()
    find_package(wick 0.1 REQUIRED COMPONENTS remote benchmark)
endif()

foreach(program scope silent)
    add_executable(${program} ${program}.cpp)
    target_link_libraries(${program} PRIVATE wick::wick)
    target_link_options(${program} PRIVATE LINKER:--as-needed)
endforeach()

add_executable(served silent.cpp)
target_link_libraries(served PRIVATE wick::remote)
target_link_options(served PRIVATE LINKER:--as-needed)

add_executable(timed timed.cpp)
target_link_libraries(timed PRIVATE wick::benchmark_main)
