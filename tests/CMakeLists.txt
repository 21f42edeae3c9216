include(Catch)

# Some tests build their subjects with Clang, whichever compiler builds wick.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    set(WICK_TEST_CLANG ${CMAKE_CXX_COMPILER})
else()
    find_program(WICK_TEST_CLANG NAMES clang++-19 clang++ REQUIRED)
endif()

add_library(wick_test_support STATIC support/main.cpp support/command.cpp)
target_include_directories(wick_test_support PUBLIC .)
target_link_libraries(wick_test_support PUBLIC Catch2::Catch2)
target_compile_definitions(wick_test_support PUBLIC
    WICK_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WICK_BUILD_DIR="${PROJECT_BINARY_DIR}")

# Catch2's macros take three times as long to compile with optimisation. Some libraries add -pthread, and the
# precompiled header needs the same options everywhere.
set(wick_test_options -O0 -pthread)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    list(APPEND wick_test_options "SHELL:-Xclang -fno-pch-timestamp")
endif()
target_compile_options(wick_test_support PRIVATE -O0)

file(CONFIGURE OUTPUT test_header.cpp CONTENT "")
add_executable(wick_test_header ${CMAKE_CURRENT_BINARY_DIR}/test_header.cpp)
target_link_libraries(wick_test_header PRIVATE wick_test_support)
target_compile_options(wick_test_header PRIVATE ${wick_test_options})
target_precompile_headers(wick_test_header PRIVATE
    support/catch.hpp <atomic> <filesystem> <fstream> <functional> <map> <mutex> <set> <sstream> <thread>)

# All that the tsan preset builds.
add_custom_target(race_tests)

# wick_test(NAME SOURCES file... [USES target...] [NEEDS target...] [LABEL label] [TIMING]) builds the Catch2 program
# NAME_test and registers its cases. The label `plain` keeps them out of sanitizer runs; `races` adds ThreadSanitizer.
# A case that measures time runs alone: one with the tag [timing], or each of a program with TIMING.
function(wick_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test TIMING "LABEL" "SOURCES;USES;NEEDS")
    add_executable(${name}_test ${test_SOURCES})
    target_link_libraries(${name}_test PRIVATE wick_test_support ${test_USES})
    target_compile_options(${name}_test PRIVATE ${wick_test_options})
    target_precompile_headers(${name}_test REUSE_FROM wick_test_header)
    if(test_NEEDS)
        add_dependencies(${name}_test ${test_NEEDS})
    endif()
    if(test_LABEL STREQUAL races)
        add_dependencies(race_tests ${name}_test)
    endif()
    set(options TEST_PREFIX "${name}: "
        PROPERTIES TIMEOUT 900 SKIP_REGULAR_EXPRESSION "SKIPPED:" LABELS "all_${test_LABEL}" RUN_SERIAL)
    # Catch2 warns of a filter that matches no case, so only a program that has the tag is filtered.
    foreach(source ${test_SOURCES})
        file(STRINGS ${source} tagged_lines REGEX "\"\\[timing\\]\"")
        if(tagged_lines)
            catch_discover_tests(${name}_test TEST_SPEC "[timing]" ${options} ON)
            set(options TEST_SPEC "~[timing]" ${options})
            break()
        endif()
    endforeach()
    catch_discover_tests(${name}_test ${options} ${test_TIMING})
endfunction()

# wick_browser_test(NAME FILE) registers a node:test file that drives Chromium through support/browser.js. The programs
# of this build come first on its PATH.
function(wick_browser_test name file)
    add_test(NAME "${name}: in a browser" COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    set_tests_properties("${name}: in a browser" PROPERTIES TIMEOUT 900 LABELS all_plain
        ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endfunction()

wick_add_folders()
