#include "model/text.hpp"

#include "support/catch.hpp"

using namespace wick;
using namespace std::chrono_literals;

TEST_CASE("amounts have three digits and a fitting unit") {
    CHECK(model::amount(1.254e9, "nanoseconds") == "1.25 s");
    CHECK(model::amount(999.9e6, "nanoseconds") == "1.00 s");
    CHECK(model::amount(31e6, "nanoseconds") == "31.0 ms");
    CHECK(model::amount(0, "nanoseconds") == "0 ns");
    CHECK(model::amount(3 << 20, "bytes") == "3.00 MiB");
    CHECK(model::amount(-1234567.5, "count") == "-1,234,567.5");
    CHECK(model::amount(100, "queries") == "100 queries");
}

TEST_CASE("the line of trust gives what was asked, seen and missed") {
    model::Data data;
    CHECK(model::trust_line(data).empty());
    data.trust = Trust{.rate = 99, .sampled = 1980ms, .used = 2s, .samples = 196, .dropped = 2, .notes = {"a note"}};
    CHECK(model::trust_line(data) ==
          "99 Hz asked, 98 achieved; 1.98 s sampled of 2.00 s CPU time; 196 samples: 2 dropped, 0 cut, 0 incomplete, "
          "0 unnamed; a note");
    data.trust = Trust{.rate = 99, .used = 1ms};
    CHECK_HAS(model::trust_line(data), "too short to sample");
}
