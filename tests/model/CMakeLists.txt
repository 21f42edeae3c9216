wick_test(model SOURCES text_test.cpp USES wick_model)
