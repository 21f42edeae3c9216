#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"

TEST_CASE("before the header", "[.]") {
    BENCHMARK("unseen") { return std::to_string(1e100); };
}

#include <wick/catch2.hpp>

int main(int argc, char** argv) { return Catch::Session().run(argc, argv); }
