add_executable(remote_host host.cpp)
target_link_libraries(remote_host PRIVATE wick::remote wick_workloads OpenSSL::Crypto)
target_compile_options(remote_host PRIVATE -O0)

add_executable(remote_throwing_host throwing_host.cpp)
target_link_libraries(remote_throwing_host PRIVATE wick::remote)

wick_test(remote SOURCES callback_test.cpp pruning_test.cpp pyroscope.cpp push_test.cpp rotation_test.cpp serve_test.cpp
    USES wick::remote wick_workloads wick_httplib PkgConfig::WICK_CURL OpenSSL::SSL ZLIB::ZLIB
    NEEDS remote_host remote_throwing_host sample_until_exit wick_cli)
