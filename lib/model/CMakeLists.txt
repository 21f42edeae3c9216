wick_part(model
    SOURCES
        builder.cpp call_tree.cpp ratio.cpp text.cpp
        filter.cpp groups.cpp merge.cpp pattern.cpp rewrite.cpp
        sample_durations.cpp time_range.cpp
        step_totals.cpp sums.cpp totals.cpp
        diff.cpp moved_lambdas.cpp noise.cpp scatter.cpp
    USES fmt::fmt tsl::robin_map re2::re2)
