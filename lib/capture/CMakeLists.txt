wick_part(capture UNSANITIZED
    SOURCES handler.cpp memory.cpp modules.cpp ring.cpp rule_cache.cpp rule_finder.cpp thread_slot.cpp walk.cpp x86_64.cpp
    USES wick_unwind)
# A loop must not turn into a call to memcpy, which sanitizers intercept.
target_compile_options(wick_capture PRIVATE -fno-exceptions -fno-builtin -U_GLIBCXX_ASSERTIONS)
