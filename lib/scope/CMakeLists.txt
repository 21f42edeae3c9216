wick_part(scope
    SOURCES
        module_table.cpp naming.cpp raw_profile.cpp request.cpp timeline.cpp
        at_exit.cpp call_stack.cpp open_profile.cpp profile.cpp
        background.cpp continuous.cpp exception_text.cpp ledger.cpp pump.cpp rotation.cpp
        launch.cpp listener.cpp program.cpp receiver.cpp
        benchmark_files.cpp event_table.cpp events.cpp step.cpp
    USES wick_api wick_sampler wick_symbols Boost::headers)
