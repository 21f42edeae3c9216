# Everything finds the rest by relative paths, so an installation works under any prefix and can be moved.
include(CMakePackageConfigHelpers)

set(wick_package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/wick)
file(RELATIVE_PATH wick_bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH wick_lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

install(TARGETS wick EXPORT wick INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS wick_preload DESTINATION ${CMAKE_INSTALL_LIBDIR}/wick)
install(DIRECTORY include/wick TYPE INCLUDE)
install(DIRECTORY docs/ TYPE DOC)
if(WICK_COMMAND)
    set_target_properties(wick_cli PROPERTIES INSTALL_RPATH $ORIGIN/${wick_bin_to_lib})
    install(TARGETS wick_cli)
endif()

if(TARGET wick_remote AND (PROJECT_IS_TOP_LEVEL OR WICK_COMMAND))
    install(TARGETS wick_remote EXPORT remote)
    install(EXPORT remote NAMESPACE wick:: FILE wick-remote.cmake DESTINATION ${wick_package_folder})
    configure_file(cmake/wick-remote.pc.in wick-remote.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/wick-remote.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
elseif(TARGET wick_remote)
    # It has been built only if the enclosing project links it.
    install(TARGETS wick_remote OPTIONAL)
endif()

if(WICK_BENCHMARK)
    install(FILES cmake/wick-benchmark.cmake DESTINATION ${wick_package_folder})
    install(DIRECTORY lib/integrations DESTINATION ${wick_package_folder})
endif()

install(EXPORT wick NAMESPACE wick:: FILE wick-targets.cmake DESTINATION ${wick_package_folder})
write_basic_package_version_file(wick-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/wick-config.cmake ${PROJECT_BINARY_DIR}/wick-config-version.cmake DESTINATION ${wick_package_folder})

configure_file(cmake/wick.pc.in wick.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/wick.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "The wick project")
    set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    # It is loaded at run time, so dpkg-shlibdeps does not see it.
    string(REGEX REPLACE ".*\\." libunwind CPACK_DEBIAN_PACKAGE_DEPENDS ${wick_unwind_soname})
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libc6-dbg)
    include(CPack)
endif()
