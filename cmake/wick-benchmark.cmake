# The component `benchmark`, for the Google Benchmark that the project has already, or else for an installed one.
if(NOT TARGET benchmark::benchmark)
    find_package(benchmark QUIET)
endif()
if(NOT TARGET benchmark::benchmark)
    set(wick_lack "wick's component benchmark needs Google Benchmark, which find_package did not find.")
elseif(NOT TARGET wick::benchmark)
    include(${CMAKE_CURRENT_LIST_DIR}/integrations/CMakeLists.txt)
endif()
