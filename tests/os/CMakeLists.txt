wick_test(os SOURCES own_thread_test.cpp USES wick_os)
