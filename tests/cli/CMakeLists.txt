wick_test(cli SOURCES commands_test.cpp USES wick_test_sketch NEEDS wick_cli)
