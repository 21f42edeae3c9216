add_library(wick_remote SHARED
    address.cpp connection.cpp environment.cpp history.cpp port.cpp push.cpp secret.cpp serve.cpp target.cpp
    timestamps.cpp uploader.cpp)
add_library(wick::remote ALIAS wick_remote)
target_link_libraries(wick_remote PUBLIC wick PRIVATE fmt::fmt Boost::headers PkgConfig::WICK_CURL)
wick_enable_unity_build(wick_remote)
target_compile_definitions(wick_remote PRIVATE WICK_VERSION="${PROJECT_VERSION}")
wick_runs_in_hosts(wick_remote ${PROJECT_SOURCE_DIR}/cmake/exports.map)
# A program that only sets WICK_PUSH or WICK_SERVE calls nothing here.
target_link_options(wick_remote INTERFACE "LINKER:--push-state,--no-as-needed,$<TARGET_FILE:wick::remote>,--pop-state")
set_target_properties(wick_remote PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME remote
    INSTALL_RPATH $ORIGIN CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
# Inside another project, it is built only if that project links it or has the command, which loads it.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT WICK_COMMAND)
    set_target_properties(wick_remote PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
