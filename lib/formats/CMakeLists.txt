wick_part(formats
    SOURCES
        gzip.cpp imported.cpp input.cpp json.cpp read_any.cpp remarks.cpp text_output.cpp
        csv_writer.cpp
        folded_columns.cpp folded_reader.cpp folded_writer.cpp
        perf_detection.cpp perf_events.cpp perf_frames.cpp perf_lines.cpp perf_reader.cpp
        pprof_labels.cpp pprof_pruner.cpp pprof_reader.cpp pprof_series.cpp pprof_sums.cpp pprof_writer.cpp
        saved_reader.cpp saved_writer.cpp
        speedscope_reader.cpp speedscope_writer.cpp
        stackprof_reader.cpp
    USES wick_model Boost::headers ZLIB::ZLIB nlohmann_json::nlohmann_json)
target_include_directories(wick_formats SYSTEM PUBLIC ${WICK_PROTOZERO_INCLUDE_DIR} ${WICK_XXHASH_INCLUDE_DIR})
