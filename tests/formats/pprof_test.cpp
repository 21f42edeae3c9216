#include <protozero/pbf_writer.hpp>

#include "checks.hpp"
#include "formats/gzip.hpp"
#include "formats/pprof.hpp"
#include "formats/protobuf.hpp"
#include "formats/strings.hpp"
#include "model/builder.hpp"

using namespace wick;
using namespace wick::test;
using namespace std::string_literals;
using formats::plain_pprof;
using formats::write_pprof;

namespace {

std::string unpacked(std::string_view gzipped) { return std::string(formats::Input(source_of(gzipped)).rest()); }

std::string nested(protozero::pbf_tag_type tag, const std::string& content) {
    std::string bytes;
    protozero::pbf_writer(bytes).add_message(tag, content);
    return bytes;
}

bool has_go(const Scratch& folder) { return shell(folder, "command -v go").status == 0; }

// With a home of its own, as the user's may not be writable.
Outcome go(const Scratch& folder, const std::string& arguments) { return shell(folder, "HOME=$PWD go " + arguments); }

}  // namespace

TEST_CASE("every field of a random profile comes back from pprof") {
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
        CAPTURE(seed);
        const model::Data data = random_profile(seed, Names::any_bytes);
        const std::string file = written(write_pprof, data);
        CHECK(difference(read_bytes(file), data).empty());
        std::size_t invalid = 0;
        formats::each_field(unpacked(file), [&](const formats::ProtoField& field) {
            if (field.tag == formats::pprof::profile::string_table)
                invalid += formats::valid_utf8(field.bytes()) != field.bytes();
        });
        CHECK(invalid == 0);
    }
}

// The file is never made again: it stands for those that users have kept.
TEST_CASE("a file of format version 1 opens whole") {
    CHECK(difference(read_bytes(fixture("version-1.pb.gz")), example_profile()).empty());
}

TEST_CASE("a later format version is refused, and an added field is not") {
    const std::string plain = unpacked(fixture("plain.pb.gz"));
    const std::string file = unpacked(fixture("version-1.pb.gz"));
    std::string form;
    formats::each_field(file, [&](const formats::ProtoField& field) {
        if (field.tag == formats::pprof::profile::saved_form) form = field.bytes();
    });
    const auto with_form = [&](const std::string& other) {
        return replaced(file, nested(formats::pprof::profile::saved_form, form),
                        nested(formats::pprof::profile::saved_form, other));
    };
    REQUIRE(form.starts_with("\x08\x01"));
    CHECK_HAS(refusal_of(with_form("\x08\x02" + form.substr(2))), "a later wick saved it, in format version 2");
    CHECK(difference(read_bytes(with_form(form + nested(900, "new"))), example_profile()).empty());
    CHECK_HAS(refusal_of(file + file), "several profiles");
    CHECK_HAS(refusal_of(plain + plain), "damaged pprof");
    CHECK_HAS(refusal_of(file.substr(0, file.size() - 1)), "truncated");
}

TEST_CASE("a saved form whose tables do not fit together is refused") {
    const auto refusal = [](void (*damage)(model::Data&)) {
        model::Data data = example_profile();
        damage(data);
        return refusal_of(written(write_pprof, data));
    };
    CHECK_HAS(refusal([](model::Data& data) { data.frames.push_back({.function = 99}); }), "its frames are wrong");
    CHECK_HAS(refusal([](model::Data& data) { data.ratio->denominator = 2; }), "its metrics are wrong");
    CHECK_HAS(refusal([](model::Data& data) { data.samples[0].time = 99'000'000; }), "its times are wrong");
    CHECK_HAS(refusal([](model::Data& data) { data.steps[0].thread = 9; }), "its steps are wrong");
}

TEST_CASE("plain pprof keeps all but the timeline") {
    const model::Data data = read_bytes(fixture("plain.pb.gz"));
    CHECK(totals_of(data) == totals_of(example_profile()));
    CHECK(data.metrics == std::vector<model::Metric>{{"wall", "nanoseconds", 1e7}, {"page_faults", "count"}});
    CHECK(data.start_time == example_profile().start_time);
    REQUIRE(data.samples.size() == 3);
    const model::Sample& sample = data.samples[0];
    CHECK(sample.hits == 2);
    CHECK(data.frames[data.stacks[sample.stack].frame].inlined);
    CHECK(data.threads[sample.thread].tid == 70);
    CHECK(data.strings[data.contexts[sample.context].steps.at(1)] == "pay");
    CHECK(data.strings[data.contexts[sample.context].labels.at(0).second] == "größe");
    CHECK(data.samples[1].state == State::lock);
}

TEST_CASE("pprof bodies keep to their limits, and add up to the profile") {
    std::size_t most_bodies = 0;
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        const model::Data data = random_profile(seed, Names::plain);
        const PprofLimits limits{.samples = 1 + seed, .size = 1800};
        Totals sum;
        const std::vector<PprofBody> bodies = plain_pprof(data, limits);
        for (const PprofBody& body : bodies) {
            const model::Data part = read_bytes(body.gzipped);
            CHECK((part.samples.size() == body.samples && body.samples <= limits.samples));
            CHECK((unpacked(body.gzipped).size() == body.size && body.size <= limits.size));
            for (const auto& [stack, value] : totals_of(part)) sum[stack] += value;
        }
        // pprof's values are whole numbers.
        CHECK(sum_of(sum) == Approx(sum_of(totals_of(data))).epsilon(0).margin(0.5));
        if (data.metrics[0].period > 0) CHECK(sum == totals_of(data));
        most_bodies = std::max(most_bodies, bodies.size());
    }
    CHECK(most_bodies > 10);
    CHECK_HAS(error_of([] { plain_pprof(example_profile(), {.size = 300}); }), "PprofLimits::size is 300");
    CHECK_HAS(error_of([] { plain_pprof(example_profile(), {.samples = 0}); }), "1 or more");
}

TEST_CASE("other tools' pprof is checked as it is read") {
    // One sample of 7 at location 5, with numbers that are not packed and the strings last.
    const std::string type = nested(1, "\x08\x01\x10\x02"), sample = nested(2, "\x08\x05\x10\x07");
    const std::string mapping = nested(3, "\x08\x01\x28\x03"), location = nested(4, "\x08\x05\x10\x01");
    const std::string strings = nested(6, "") + nested(6, "space") + nested(6, "bytes") + nested(6, "/lib/libz.so");
    CHECK(folded_from(type + sample + mapping + location + strings) == "[libz.so] 7\n");
    CHECK(folded_from(type + sample + location + strings) == "[unknown] 7\n");
    CHECK_HAS(refusal_of(type + sample + strings), "uses location 5, which it lacks");
    CHECK_HAS(refusal_of(type + sample + location + location + strings), "location id 5 is 0 or repeated");
    CHECK_HAS(refusal_of(type + type + sample + location + strings), "1 values for 2 sample types");
    CHECK_HAS(refusal_of(sample + location + strings), "no sample types");
    CHECK_HAS(refusal_of(type + nested(6, "")), "uses string 1");
    CHECK_HAS(refusal_of(type + sample + location), "string table");
    CHECK_HAS(refusal_of(repeated(type, 65) + strings), "more than 64 kinds of value");
}

TEST_CASE("Go's pprof reads wick's files to the same totals, and wick reads what it writes") {
    const Scratch folder;
    if (!has_go(folder)) SKIP_ALOUD("Go is not installed");
    write_file(folder / "example.pb.gz", written(write_pprof, example_profile()));
    const Outcome top = go(folder, "tool pprof -top example.pb.gz | tr -s ' '");
    CHECK(top.err.empty());
    CHECK_HAS(top.out, "100 Hz asked");
    CHECK_HAS(top.out, "Total samples = 50ms");
    CHECK_HAS(top.out, "20ms 40.00% 40.00% 40ms 80.00% Cart::total\n");
    CHECK_HAS(top.out, "20ms 40.00% std::sort (inline)\n");

    write_file(folder / "empty.pb.gz",
               written(write_pprof, model::Builder({model::Metric{"cpu", "nanoseconds"}}).finish()));
    CHECK(go(folder, "tool pprof -raw empty.pb.gz").status == 0);

    for (std::uint64_t seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        const model::Data data = random_profile(seed, Names::plain);
        write_file(folder / "random.pb.gz", written(write_pprof, data));
        const Outcome rewritten = go(folder, "tool pprof -proto random.pb.gz");
        REQUIRE(rewritten.status == 0);
        const Totals totals = totals_of(read_bytes(rewritten.out));
        CHECK(sum_of(totals) == Approx(sum_of(totals_of(data))).epsilon(0).margin(0.5));
        if (data.metrics[0].period > 0) CHECK(totals == totals_of(data));
    }
}
