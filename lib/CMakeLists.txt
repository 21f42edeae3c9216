foreach(part model os capture sampler symbols formats render api scope)
    add_subdirectory(${part})
endforeach()

add_library(wick SHARED $<TARGET_OBJECTS:wick_api> $<TARGET_OBJECTS:wick_sampler> $<TARGET_OBJECTS:wick_scope>)
add_library(wick::wick ALIAS wick)
target_link_libraries(wick PRIVATE wick_scope)
target_include_directories(wick PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(wick PUBLIC cxx_std_20)
wick_runs_in_hosts(wick ${PROJECT_SOURCE_DIR}/cmake/exports.map)
# A program that only sets WICK_OUTPUT calls nothing of wick's, and the linker would drop it.
target_link_options(wick INTERFACE "LINKER:--push-state,--no-as-needed,$<TARGET_FILE:wick::wick>,--pop-state")
set_target_properties(wick PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

add_subdirectory(preload)
add_dependencies(wick wick_preload)
if(WICK_COMMAND)
    add_subdirectory(cli)
endif()
