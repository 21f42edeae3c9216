wick_test(project SOURCES layout_test.cpp package_test.cpp USES wick_unwind
    NEEDS wick_cli wick_remote wick_consumer_silent LABEL plain)
target_compile_definitions(project_test PRIVATE COMPILER="${CMAKE_CXX_COMPILER}")

add_executable(wick_consumer_silent consumer/silent.cpp)
target_link_libraries(wick_consumer_silent PRIVATE wick)

# The tests build these by themselves. This gives the linter a compile command.
add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL consumer/scope.cpp consumer/timed.cpp)
target_link_libraries(consumer_sources PRIVATE wick)
