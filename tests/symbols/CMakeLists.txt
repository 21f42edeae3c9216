# The fixture is built by its own commands, so that neither this build's compiler nor its flags decide what is tested.
set(sources ${CMAKE_CURRENT_SOURCE_DIR}/fixture/shop.cpp ${CMAKE_CURRENT_SOURCE_DIR}/fixture/till.cpp)
set(flags_dwarf5 -gdwarf-5)
set(flags_dwarf4 -gdwarf-4 -fdebug-types-section -Wl,--build-id=none)
set(flags_unoptimized -gdwarf-4 -O0 -fuse-ld=gold)
set(flags_lto -g -flto -fno-semantic-interposition)
set(flags_split -g -gsplit-dwarf)
set(flags_lines -g1 -fcf-protection -Wl,-z,ibtplt)

find_program(WICK_FIXTURE_gcc g++)
set(WICK_FIXTURE_clang ${WICK_TEST_CLANG})
foreach(compiler gcc clang)
    if(NOT WICK_FIXTURE_${compiler})
        continue()
    endif()
    foreach(variant dwarf5 dwarf4 unoptimized lto split lines)
        set(library ${compiler}-${variant}.so)
        add_custom_command(OUTPUT ${library} DEPENDS ${sources} fixture/probe.hpp
            COMMAND ${WICK_FIXTURE_${compiler}} -std=c++17 -O2 -shared -fPIC -Wl,--build-id ${flags_${variant}}
                ${sources} -o ${library})
        list(APPEND libraries ${library})
    endforeach()
endforeach()
add_custom_target(symbols_fixtures DEPENDS ${libraries})
# Never built: it gives the linter a compile command.
add_library(symbols_fixture_sources OBJECT EXCLUDE_FROM_ALL
    ${sources} fixture/folded.cpp fixture/foreign.cpp fixture/outlined.cpp)

wick_test(symbols
    SOURCES files_test.cpp frames_test.cpp languages_test.cpp naming.cpp text_test.cpp
    USES wick_symbols
    NEEDS symbols_fixtures)
set_source_files_properties(languages_test.cpp PROPERTIES
    COMPILE_DEFINITIONS "GCC_COMPILER=\"${WICK_FIXTURE_gcc}\";CLANG_COMPILER=\"${WICK_FIXTURE_clang}\"")

add_library(stand_in_libc MODULE fixture/cancellation.cpp)
set_target_properties(stand_in_libc PROPERTIES OUTPUT_NAME c SUFFIX .so.stand-in)
target_compile_options(stand_in_libc PRIVATE -O2 -fno-sanitize=all)
target_link_options(stand_in_libc PRIVATE -s)
wick_test(attribution SOURCES attribution_test.cpp USES wick NEEDS stand_in_libc LABEL plain)
target_compile_definitions(attribution_test PRIVATE STAND_IN_LIBC="$<TARGET_FILE:stand_in_libc>")
