# Settings that all of wick's own targets share. They are scoped to this directory, so a consumer's are untouched.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 sees overlaps in plain std::string code.
    add_compile_options(-Wno-restrict)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    # Clang blames the caller for a deprecated call inside libstdc++ 12's std::stable_sort.
    add_compile_options(-Wno-deprecated-declarations)
endif()
if(WICK_DEVELOPER)
    add_compile_options(-Werror)
endif()
if(NOT CMAKE_BUILD_TYPE)
    add_compile_options(-O2)
endif()
if(WICK_SANITIZE)
    add_compile_options(-fsanitize=${WICK_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${WICK_SANITIZE})
endif()

# Most compile time goes to the templates that all files share. Names with internal linkage must therefore differ
# between the files of a target.
function(wick_enable_unity_build target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${WICK_UNITY} UNITY_BUILD_BATCH_SIZE 8)
    if(WICK_UNITY)
        # GCC takes each source file for a header, where a type from an anonymous namespace would be a mistake.
        target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    endif()
endfunction()

# wick_part(NAME [UNSANITIZED] SOURCES file... [USES target...]) builds a part of lib/ as the static library wick_NAME.
# Code that runs where a sanitizer cannot follow is UNSANITIZED, and is optimised in every build.
function(wick_part name)
    cmake_parse_arguments(PARSE_ARGV 1 part UNSANITIZED "" "SOURCES;USES")
    add_library(wick_${name} STATIC ${part_SOURCES})
    target_include_directories(wick_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
    target_link_libraries(wick_${name} PUBLIC ${part_USES})
    target_compile_definitions(wick_${name} PRIVATE WICK_VERSION="${PROJECT_VERSION}")
    set_target_properties(wick_${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    if(part_UNSANITIZED)
        target_compile_options(wick_${name} PRIVATE -O2 -fno-sanitize=all)
    else()
        wick_enable_unity_build(wick_${name})
    endif()
endfunction()

# Links a shared library so that a host can live with it:
# - Every symbol is bound at load time, since lazy binding needs more stack than a handler may have.
# - It is never unloaded, since its handler and hooks stay installed.
function(wick_runs_in_hosts target exports)
    target_link_options(${target} PRIVATE LINKER:-z,now,-z,nodelete,--as-needed,--version-script=${exports})
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${exports})
endfunction()

# Adds each folder below this one that has a CMakeLists.txt.
function(wick_add_folders)
    file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
    foreach(list ${lists})
        cmake_path(GET list PARENT_PATH folder)
        add_subdirectory(${folder})
    endforeach()
endfunction()
