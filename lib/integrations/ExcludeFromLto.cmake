# wick_exclude_from_lto(LIBRARY WRAPPER) keeps the target LIBRARY out of the link-time optimization (LTO) of programs
# that link the target WRAPPER. --wrap applies only to undefined symbols, and LTO resolves calls before that.
function(wick_exclude_from_lto library wrapper)
    get_property(type TARGET ${library} PROPERTY TYPE)
    if(NOT type MATCHES "^(STATIC|UNKNOWN)_LIBRARY$")
        return()
    endif()

    get_property(is_imported TARGET ${library} PROPERTY IMPORTED)
    if(NOT is_imported)
        get_property(unaliased_name TARGET ${library} PROPERTY NAME)
        target_compile_options(${unaliased_name} PRIVATE -fno-lto)
        return()
    endif()

    # An installed archive cannot be recompiled, but GCC's incremental link turns its LTO sections into machine code.
    get_property(archive TARGET ${library} PROPERTY LOCATION)
    if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR NOT EXISTS "${archive}")
        return()
    endif()
    file(STRINGS "${archive}" lto_section REGEX "^\\.gnu\\.lto_" LIMIT_COUNT 1)
    if(NOT lto_section)
        return()
    endif()
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${wrapper}_no_lto.o)
    add_custom_command(OUTPUT ${object} DEPENDS ${library} VERBATIM
        COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -flto=auto -flinker-output=nolto-rel -o ${object}
            -Wl,--whole-archive $<TARGET_FILE:${library}> -Wl,--no-whole-archive)
    add_custom_target(${wrapper}_no_lto DEPENDS ${object})
    add_dependencies(${wrapper} ${wrapper}_no_lto)

    # CMake puts $<TARGET_OBJECTS> before all libraries, so the linker takes nothing from the archive.
    add_library(${wrapper}_no_lto_object OBJECT IMPORTED GLOBAL)
    set_property(TARGET ${wrapper}_no_lto_object PROPERTY IMPORTED_OBJECTS ${object})
    target_link_libraries(${wrapper} INTERFACE $<TARGET_OBJECTS:${wrapper}_no_lto_object>)
endfunction()
