wick_part(os
    SOURCES files.cpp own_thread.cpp per_process.cpp perf.cpp proc.cpp standard_error.cpp tls_table.cpp
    USES Threads::Threads ${CMAKE_DL_LIBS})
if(WICK_SANITIZE)
    target_compile_definitions(wick_os PUBLIC WICK_SANITIZED)
endif()
