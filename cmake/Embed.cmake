# wick_embed(TARGET HEADER name=file...) gives TARGET the generated header HEADER, in which each file's text is the
# std::string_view wick::embedded::name. The header is made again when a file changes. This file is also the script
# that makes it.
if(CMAKE_SCRIPT_MODE_FILE)
    set(code "#pragma once\n\n#include <string_view>\n\nnamespace wick::embedded {\n")
    foreach(entry IN LISTS ENTRIES)
        string(REGEX MATCH "^([^=]+)=(.+)$" entry "${entry}")
        set(name ${CMAKE_MATCH_1})
        file(SIZE "${CMAKE_MATCH_2}" size)
        file(READ "${CMAKE_MATCH_2}" bytes HEX)
        string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
        string(APPEND code "inline constexpr std::string_view ${name}{\"${bytes}\", ${size}};\n")
    endforeach()
    file(WRITE "${OUTPUT}" "${code}}  // namespace wick::embedded\n")
    return()
endif()

add_custom_target(wick_generated_headers)

function(wick_embed target header)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/embedded)
    list(TRANSFORM ARGN REPLACE "=([^/])" "=${CMAKE_CURRENT_SOURCE_DIR}/\\1" OUTPUT_VARIABLE entries)
    list(TRANSFORM ARGN REPLACE "^[^=]+=" "" OUTPUT_VARIABLE files)
    add_custom_command(OUTPUT ${folder}/${header}
        COMMAND ${CMAKE_COMMAND} -DOUTPUT=${folder}/${header} "-DENTRIES=${entries}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        VERBATIM)
    # The linter needs the headers without the target.
    add_custom_target(wick_generate_${header} DEPENDS ${folder}/${header})
    add_dependencies(wick_generated_headers wick_generate_${header})
    add_dependencies(${target} wick_generated_headers)
    target_include_directories(${target} PRIVATE ${folder})
endfunction()
