wick_test(svg
    SOURCES picture.cpp picture_test.cpp shared_test.cpp flamegraph_test.cpp
    USES wick_render
    NEEDS wick_cli)

wick_browser_test(svg browser.js)
