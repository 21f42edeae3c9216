add_library(hosts_plugin MODULE plugin.cpp)
add_library(hosts_wick_plugin MODULE wick_plugin.cpp)
target_link_libraries(hosts_wick_plugin PRIVATE wick)

add_library(hosts_main OBJECT host.cpp)
target_compile_definitions(hosts_main INTERFACE
    HOSTS_PLUGIN="$<TARGET_FILE:hosts_plugin>" HOSTS_WICK_PLUGIN="$<TARGET_FILE:hosts_wick_plugin>")
# Cases with nearly full stacks have no room for lazy binding.
target_link_options(hosts_main INTERFACE LINKER:-z,now)
add_library(hosts_profile OBJECT profiled.cpp)
target_link_libraries(hosts_profile PUBLIC wick)

add_executable(hosts_judge judge.cpp ../support/command.cpp)
target_include_directories(hosts_judge PRIVATE ..)
target_compile_definitions(hosts_judge PRIVATE WICK_BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(hosts_judge PRIVATE wick)
add_dependencies(hosts_judge wick_cli hosts_plugin hosts_wick_plugin)

# host_program(NAME SOURCES file... [USES library...]) builds the cases twice: NAME does not link wick, and
# NAME_profiled runs each inside a Profile.
function(host_program name)
    cmake_parse_arguments(PARSE_ARGV 1 host "" "" "SOURCES;USES")
    add_library(${name}_cases OBJECT ${host_SOURCES})
    target_link_libraries(${name}_cases PRIVATE hosts_main)
    add_executable(${name})
    add_executable(${name}_profiled)
    target_link_libraries(${name} PRIVATE ${name}_cases hosts_main ${host_USES})
    target_link_libraries(${name}_profiled PRIVATE ${name}_cases hosts_main hosts_profile ${host_USES})
    add_dependencies(hosts_judge ${name} ${name}_profiled)
endfunction()

# The same by another compiler than this build's, with a sanitizer. The cases are in CASES.cpp.
function(sanitized_host_program name compiler sanitizer cases)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}.objects)
    set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
    set(compile ${CMAKE_CXX_COMPILER_LAUNCHER} ${compiler} -std=c++20 -O1 -g1 -fsanitize=${sanitizer})
    file(MAKE_DIRECTORY ${folder})
    foreach(part host ${cases} profiled)
        add_custom_command(OUTPUT ${folder}/${part}.o DEPENDS ${part}.cpp DEPFILE ${folder}/${part}.d
            COMMAND ${compile} -I${PROJECT_SOURCE_DIR}/include -c ${CMAKE_CURRENT_SOURCE_DIR}/${part}.cpp
                -o ${folder}/${part}.o -MD -MF ${folder}/${part}.d)
    endforeach()
    add_custom_command(OUTPUT ${program} ${program}_profiled WORKING_DIRECTORY ${folder}
        DEPENDS ${folder}/host.o ${folder}/${cases}.o ${folder}/profiled.o
        COMMAND ${compile} host.o ${cases}.o -o ${program}
        COMMAND ${compile} host.o ${cases}.o profiled.o $<TARGET_FILE:wick> -Wl,-rpath,$<TARGET_FILE_DIR:wick>
            -o ${program}_profiled)
    add_custom_target(${name}_programs DEPENDS ${program})
    add_dependencies(${name}_programs wick)
    add_dependencies(hosts_judge ${name}_programs)
endfunction()

host_program(hosts SOURCES
    descriptors.cpp locks.cpp plugins.cpp processes.cpp signals.cpp stacks.cpp threads.cpp unwind_data.cpp waits.cpp)
set(programs hosts)

# These differ in what they are linked with, which leaves no place for a sanitizer's runtime.
if(NOT WICK_SANITIZE)
    host_program(hosts_jemalloc SOURCES jemalloc.cpp USES -Wl,--no-as-needed -l:libjemalloc.so.2)
    host_program(hosts_libunwind SOURCES libunwind.cpp USES PkgConfig::WICK_UNWIND)
    sanitized_host_program(hosts_gcc_asan g++ address asan)
    sanitized_host_program(hosts_clang_asan ${WICK_TEST_CLANG} address asan)
    sanitized_host_program(hosts_tsan ${WICK_TEST_CLANG} thread tsan)

    # The C compiler may be of another family, and CMake keeps one extension for the precompiled headers of both.
    set(pch_extension ${CMAKE_PCH_EXTENSION})
    enable_language(C)
    set(CMAKE_PCH_EXTENSION ${pch_extension})
    foreach(name hosts_c hosts_c_profiled)
        add_executable(${name} c_host.c)
        target_compile_definitions(${name} PRIVATE HOSTS_PLUGIN="$<TARGET_FILE:hosts_plugin>")
        add_dependencies(hosts_judge ${name})
    endforeach()
    target_link_libraries(hosts_c_profiled PRIVATE wick)
    list(APPEND programs hosts_jemalloc hosts_libunwind hosts_gcc_asan hosts_clang_asan hosts_tsan hosts_c)
endif()

list(JOIN programs "\n" lines)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/programs.txt "${lines}\n")
configure_file(cases.cmake.in cases.cmake @ONLY)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/cases.cmake)

host_program(hosts_lives SOURCES lives.cpp)
wick_test(lives SOURCES lives_test.cpp USES wick NEEDS wick_cli hosts_lives hosts_lives_profiled)
