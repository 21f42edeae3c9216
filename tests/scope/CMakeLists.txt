foreach(name first other)
    add_library(${name}_plugin MODULE plugin.cpp)
    target_compile_definitions(${name}_plugin PRIVATE NAME=${name}_plugin_work)
endforeach()

wick_test(profile SOURCES profile_test.cpp USES wick wick_workloads NEEDS first_plugin other_plugin sample_until_exit)
target_compile_definitions(profile_test PRIVATE
    FIRST_PLUGIN="$<TARGET_FILE:first_plugin>" SECOND_PLUGIN="$<TARGET_FILE:other_plugin>")

wick_test(scopes SOURCES overlap_test.cpp steps_test.cpp user_events_test.cpp USES wick wick_workloads Boost::headers)

add_executable(stepping stepping.cpp)
target_link_libraries(stepping PRIVATE wick wick_workloads)

wick_test(bounds SOURCES bounds_test.cpp USES wick_scope)
wick_test(races SOURCES races_test.cpp USES wick wick_workloads LABEL races)
wick_test(run SOURCES run_test.cpp USES wick NEEDS wick_cli sample_unchanged stepping LABEL plain)
