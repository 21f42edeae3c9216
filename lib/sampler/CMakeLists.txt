# The hooks run while a sanitizer starts up, and on threads that it does not know yet.
wick_part(hooks UNSANITIZED
    SOURCES hooks.cpp lone_calls.cpp signals.cpp slot.cpp timers.cpp
    USES wick_capture wick_os)

wick_part(sampler
    SOURCES
        capture_setup.cpp collector.cpp counters.cpp private_libunwind.cpp roster.cpp sampler.cpp subscription.cpp
        off_cpu_splitter.cpp run_queue_delays.cpp unsampled.cpp waits.cpp
        run_environment.cpp stream.cpp wire.cpp
        context.cpp step_clock.cpp step_log.cpp step_stack.cpp step_table.cpp
    USES wick_hooks tsl::robin_map)
target_include_directories(wick_sampler SYSTEM PUBLIC ${WICK_PROTOZERO_INCLUDE_DIR} ${WICK_XXHASH_INCLUDE_DIR})
target_link_libraries(wick_hooks PUBLIC wick_sampler)
