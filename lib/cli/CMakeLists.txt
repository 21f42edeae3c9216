add_executable(wick_cli
    main.cpp console.cpp feeds.cpp flags.cpp inputs.cpp outputs.cpp profile_commands.cpp progress.cpp run_command.cpp)
target_link_libraries(wick_cli PRIVATE wick CLI11::CLI11 Threads::Threads)
target_compile_definitions(wick_cli PRIVATE WICK_VERSION="${PROJECT_VERSION}")
wick_enable_unity_build(wick_cli)
# The library does the work. Small code builds and starts sooner.
target_compile_options(wick_cli PRIVATE -Os)
set_target_properties(wick_cli PROPERTIES OUTPUT_NAME wick CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
