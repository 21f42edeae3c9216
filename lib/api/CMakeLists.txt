wick_part(api
    SOURCES
        analysis.cpp diff.cpp
        recording.cpp
        file_access.cpp output_path.cpp read.cpp save.cpp
    USES wick_model wick_os wick_render wick_formats)
