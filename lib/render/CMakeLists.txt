include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

wick_part(render
    SOURCES
        colors.cpp drawing.cpp escape.cpp labels.cpp plumbing.cpp
        html.cpp html_functions.cpp html_packing.cpp html_payload.cpp html_samples.cpp html_trees.cpp
        svg.cpp svg/captions.cpp svg/coloring.cpp svg/font.cpp svg/frames.cpp svg/layout.cpp svg/scene.cpp
        table.cpp table_diff.cpp table_top.cpp
    USES wick_model Boost::headers nlohmann_json::nlohmann_json ZLIB::ZLIB)

file(GLOB viewer_sources CONFIGURE_DEPENDS viewer/*)
set(viewer_page ${CMAKE_CURRENT_BINARY_DIR}/viewer.html)
add_custom_command(OUTPUT ${viewer_page}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${viewer_page} -P ${CMAKE_CURRENT_SOURCE_DIR}/viewer/Assemble.cmake
    DEPENDS ${viewer_sources}
    VERBATIM)
wick_embed(wick_render viewer_page.hpp viewer_page=${viewer_page})
wick_embed(wick_render svg_sources.hpp graph_js=svg/graph.js graph_css=svg/graph.css)
