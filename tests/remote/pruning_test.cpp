// `PprofLimits::single_body`, which served profiles use.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <random>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <wick/pprof.hpp>

#include "checks.hpp"

using namespace wick;
using namespace wick::test;

namespace {

// Maps each call path from the root to its inclusive weight.
std::map<std::string, double> get_path_totals(const Recording& recording) {
    std::stringstream folded;
    recording.write(folded, Format::folded);
    std::map<std::string, double> totals;
    for (std::string line; std::getline(folded, line);) {
        const std::string path = line.substr(0, line.rfind(' ')) + ';';
        for (std::size_t end = 0; (end = path.find(';', end + 1)) != path.npos;) {
            totals[path.substr(0, end)] += std::stod(line.substr(path.size()));
        }
    }
    return totals;
}

// One function, with a sample for each weight. Sample N is at line N if `varies_lines`, and otherwise in thread "tN".
Recording make_recording(const std::vector<std::uint64_t>& weights, bool varies_lines) {
    const auto encode_pair = [](std::uint64_t first, std::uint64_t second) {
        std::string message;
        protozero::pbf_writer(message).add_uint64(1, first);
        protozero::pbf_writer(message).add_uint64(2, second);
        return message;
    };
    std::string bytes;
    protozero::pbf_writer profile(bytes);
    for (const char* text : {"", "cpu", "nanoseconds", "work", "thread_name"}) profile.add_string(6, text);
    profile.add_message(1, encode_pair(1, 2));
    profile.add_message(5, encode_pair(1, 3));
    for (std::uint64_t id = 1; id <= weights.size(); ++id) {
        std::string location = encode_pair(id, 0), sample = encode_pair(id, weights[id - 1]);
        protozero::pbf_writer(location).add_message(4, encode_pair(1, varies_lines ? id : 0));
        profile.add_message(4, location);
        profile.add_string(6, "t" + std::to_string(id));
        if (!varies_lines) protozero::pbf_writer(sample).add_message(3, encode_pair(4, 4 + id));
        profile.add_message(2, sample);
    }
    return read_bytes(bytes);
}

std::string decompress(const PprofBody& body) {
    const Scratch directory;
    write_file(directory / "body", body.gzipped);
    return run(directory, "zcat <body").out;
}

}  // namespace

TEST_CASE("pruning keeps the heaviest call paths with their exact weights") {
    const unsigned seed = GENERATE(range(0U, 20U));
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::string folded;
    for (int stack = 0; stack < 300; ++stack) {
        for (auto depth = random() % 6; depth > 0; --depth) folded += "f" + std::to_string(random() % 4) + ";";
        folded += "leaf" + std::to_string(random() % 9) + " " + std::to_string(1 + random() % 100) + "\n";
    }
    const Recording original = read_bytes(folded);
    const PprofLimits limits{.samples = 1 + 8 * seed, .size = seed % 2 == 0 ? 100'000U : 1500U, .single_body = true};
    const std::vector<PprofBody> bodies = pprof_bodies(original, limits);
    REQUIRE(bodies.size() == 1);
    CHECK(bodies[0].samples <= limits.samples);
    CHECK(bodies[0].size <= limits.size);
    CHECK((bodies[0].samples > limits.samples * 3 / 4 || bodies[0].size > limits.size * 3 / 4));

    const Recording pruned = read_bytes(bodies[0].gzipped);
    CHECK(pruned.total() == original.total());
    const auto actual_totals = get_path_totals(pruned);
    double min_kept_total = original.total(), max_merged_total = 0;
    for (const auto& [path, expected_total] : get_path_totals(original)) {
        if (actual_totals.contains(path)) {
            REQUIRE(actual_totals.at(path) == expected_total);
            min_kept_total = std::min(min_kept_total, expected_total);
        } else {
            max_merged_total = std::max(max_merged_total, expected_total);
        }
    }
    CHECK(max_merged_total > 0);
    CHECK(max_merged_total <= min_kept_total);
}

TEST_CASE("pruning omits line numbers before it merges call paths") {
    const Recording original = make_recording({1, 2, 3, 4}, true);
    const PprofBody body = pprof_bodies(original, {.samples = 3, .single_body = true}).at(0);
    CHECK(read_bytes(body.gzipped).function("work").self == 10);
    CHECK_HAS(decompress(body), "to fit 3 samples and 2000000 bytes, line numbers are omitted");
    CHECK(decompress(body).find("[merged") == std::string::npos);

    CHECK(pprof_bodies(original, {.samples = 4, .single_body = true}).at(0).gzipped ==
          pprof_bodies(original).at(0).gzipped);
    CHECK_HAS(error_of([&] { pprof_bodies(original, {.size = 50, .single_body = true}); }), "size=50");
}

TEST_CASE("pruning merges the lightest label sets, and reports their share") {
    const PprofBody body =
        pprof_bodies(make_recording({4, 50, 6, 30, 10}, false), {.samples = 3, .single_body = true}).at(0);
    std::map<std::string, double> thread_totals;
    for (const ThreadTotal& thread : read_bytes(body.gzipped).threads()) thread_totals[thread.name] = thread.total;
    CHECK(thread_totals == std::map<std::string, double>{{"t2", 50}, {"t4", 30}, {"[merged labels]", 20}});
    CHECK_HAS(decompress(body), "the lightest label sets, 20% of the total");
}
