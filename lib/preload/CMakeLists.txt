add_library(wick_preload MODULE preload.cpp)
wick_runs_in_hosts(wick_preload ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(wick_preload PRIVATE wick_sampler)
target_compile_options(wick_preload PRIVATE -fno-sanitize=all -fno-delete-null-pointer-checks)
if(NOT WICK_SANITIZE)
    target_link_options(wick_preload PRIVATE -static-libstdc++ LINKER:--gc-sections)
endif()
set_target_properties(wick_preload PROPERTIES
    OUTPUT_NAME wick-preload LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/wick CXX_VISIBILITY_PRESET hidden)
