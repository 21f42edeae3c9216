# A program and a static library, both built with LTO, whose call is wrapped as wick::benchmark wraps Google Benchmark's.
cmake_minimum_required(VERSION 3.25)
project(lto CXX)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)

if(IMPORTED_ARCHIVE)
    add_library(mock::framework STATIC IMPORTED)
    set_property(TARGET mock::framework PROPERTY IMPORTED_LOCATION ${IMPORTED_ARCHIVE})
else()
    add_library(framework STATIC framework.cpp)
    add_library(mock::framework ALIAS framework)
endif()

add_library(wrapper STATIC wrapper.cpp)
target_link_libraries(wrapper PUBLIC mock::framework)
target_link_options(wrapper INTERFACE LINKER:--wrap=print_name,--undefined=__wrap_print_name)
if(EXCLUDE_FROM_LTO)
    include(../../../lib/integrations/ExcludeFromLto.cmake)
    wick_exclude_from_lto(mock::framework wrapper)
endif()

add_executable(program program.cpp)
target_link_libraries(program PRIVATE mock::framework wrapper)
