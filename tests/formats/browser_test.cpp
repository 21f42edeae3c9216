#include "checks.hpp"
#include "model/builder.hpp"

using namespace wick;
using namespace wick::test;

TEST_CASE("the real speedscope loads wick's files, to the same totals") {
    const Scratch folder;
    const model::Data example = example_profile();
    const model::Data imported = read_bytes(fixture("plain.folded") + "main;</script>\"\\ 2\n");
    write_file(folder / "example.json", written(formats::write_speedscope, example));
    write_file(folder / "imported.json", written(formats::write_speedscope, imported));
    write_file(folder / "empty.json",
               written(formats::write_speedscope, model::Builder({model::Metric{"cpu", "nanoseconds"}}).finish()));
    const Outcome loaded = shell(folder, "node '" WICK_SOURCE_DIR "/tests/formats/through_speedscope.js' *.json");
    CAPTURE(loaded.err);
    REQUIRE(loaded.status == 0);

    // Once in the profile of all threads, and once in its own thread's.
    Totals twice = totals_of(example);
    for (auto& [stack, value] : twice) value *= 2;
    const std::string exported = read_file(folder / "example.json.exported");
    CHECK(totals_of(read_bytes(exported)) == twice);
    CHECK_HAS(exported, "All threads: 100 Hz asked");
    CHECK_HAS(exported, "worker 3 (tid 71)");
    CHECK(totals_of(read_bytes(read_file(folder / "imported.json.exported"))) == totals_of(imported));
    CHECK(read_bytes(read_file(folder / "empty.json.exported")).samples.empty());
}
