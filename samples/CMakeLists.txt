# wick_sample(NAME [USES target...]) builds NAME.cpp as the program sample_NAME, as a user would: with debug data.
function(wick_sample name)
    cmake_parse_arguments(PARSE_ARGV 1 sample "" "" USES)
    add_executable(sample_${name} ${name}.cpp)
    target_link_libraries(sample_${name} PRIVATE ${sample_USES})
    target_compile_options(sample_${name} PRIVATE -g)
endfunction()

wick_sample(scope USES wick::wick)
wick_sample(until_exit USES wick::wick)
wick_sample(unchanged USES nlohmann_json::nlohmann_json Threads::Threads)
wick_sample(cpi USES wick::wick)
