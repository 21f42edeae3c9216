#include "saved.hpp"

using namespace wick;
using namespace wick::test;

TEST_CASE("the sample server answers with one request's flame graph while it serves others") {
    const Scratch folder;
    const Outcome outcome = shell(folder, R"(
        sample_requests >address & server=$!
        until grep -q pp= address || ! kill -0 $server; do sleep 0.05; done
        get() {
            exec 3<>/dev/tcp/127.0.0.1/$(cut -d: -f3 address | cut -d/ -f1)
            printf 'GET %s HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n' "$1" >&3
            cat <&3 >"$2"
        }
        get /prices page & page=$!
        get '/?pp=flamegraph' home
        get '/prices?pp=flamegraph' picture
        wait $page; kill $server)");
    INFO(outcome.err);
    CHECK_HAS(read_file(folder / "page"), "<li>8 EUR");
    const std::string picture = read_file(folder / "picture"), home = read_file(folder / "home");
    CHECK_HAS(picture, "image/svg+xml");
    CHECK_HAS(picture, "merge_config");
    CHECK_HAS(picture, "query_prices");
    CHECK_HAS(home, "<svg");
    CHECK(home.find("_prices") == std::string::npos);
}

TEST_CASE("the sample's operator new records its own callers") {
    const Scratch folder;
    REQUIRE(shell(folder, "sample_allocations a.pb.gz").status == 0);
    const Recording recording = read(folder / "a.pb.gz").recording;
    CHECK(recording.unit() == "bytes");
    CHECK(recording.function("operator new").self == recording.total());
    // Each of 500 pages has a vector that doubles up to 512 strings.
    CHECK(under(recording, "split_words") > 500 * 1023 * sizeof(std::string));
}
