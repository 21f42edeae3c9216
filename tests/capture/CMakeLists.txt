# With a copy of the ring that the sanitizers can see into.
wick_test(ring SOURCES ring_test.cpp ${PROJECT_SOURCE_DIR}/lib/capture/ring.cpp USES Threads::Threads LABEL races)
target_include_directories(ring_test PRIVATE ${PROJECT_SOURCE_DIR}/lib)

wick_test(walk SOURCES stack_ends_test.cpp walk_test.cpp USES wick_sampler)
target_compile_definitions(walk_test PRIVATE CAPTURE_ARCHIVE="$<TARGET_FILE:wick_capture>")
