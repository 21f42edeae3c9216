// Saving and reading through the public API.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>
#include <utility>

#include <wick/diff.hpp>
#include <wick/read.hpp>
#include <wick/recording.hpp>

#include "api/output_path.hpp"
#include "checks.hpp"

using namespace wick;
using namespace wick::test;

namespace {

std::string expanded(const char* pattern, std::string_view name = "") {
    return api::expand_path(pattern, name, 42, std::chrono::system_clock::from_time_t(1'706'745'599));
}

std::string path_of(int descriptor) { return "/dev/fd/" + std::to_string(descriptor); }

Recording recording_of(const std::string& text) {
    std::istringstream in(text);
    return read(in).recording;
}

std::ptrdiff_t files_in(const Scratch& folder) {
    return std::distance(std::filesystem::directory_iterator(folder.path()), {});
}

}  // namespace

TEST_CASE("extensions and names pick formats") {
    CHECK(format_of("a.b/run.speedscope.json") == Format::speedscope);
    CHECK(format_of("RUN.SVG") == Format::svg);
    CHECK(format_of("run.pb.gz") == Format::pprof);
    CHECK(format_named("csv") == Format::csv);
    CHECK_HAS(error_of([] { format_of("run.json"); }), ".folded, .speedscope.json, .pb.gz or .csv");
    CHECK_HAS(error_of([] { format_named("png"); }), "unknown format 'png': use svg, html,");
}

TEST_CASE("patterns in a path are expanded") {
    CHECK(expanded("out/%n-%p-%t-100%%.svg", "parse") == "out/parse-42-20240131T235959Z-100%.svg");
    CHECK(expanded("%n") == "profile");
    CHECK(expanded("%n", "größe.v2") == "größe.v2");
    CHECK(expanded("%n", "BM_sort<int>/8/threads:2").starts_with("BM_sort_int_8_threads_2-"));
    CHECK_HAS(error_of([] { expanded("a%d.svg"); }), "unknown %d in the path a%d.svg");
    CHECK_HAS(error_of([] { expanded("a%"); }), "unknown %");

    const std::vector<std::string> names{
        "a/b", "a:b", "a_b", "a b", "..", "../up", "-rf", "%p", repeated("計", 200), repeated("計", 201)};
    std::set<std::string> files;
    for (const std::string& name : names) {
        const std::string file = expanded("%n", name);
        CAPTURE(file);
        CHECK(
            (file.find_first_of("/: %") == std::string::npos && file[0] != '.' && file[0] != '-' && file.size() < 140));
        files.insert(file);
    }
    CHECK(files.size() == names.size());
}

TEST_CASE("a recording is saved in each format, and an empty one too") {
    const Scratch folder;
    model::Data nothing = example_profile();
    nothing.samples.clear();
    nothing.values.clear();
    nothing.trust = Trust{.rate = 99};
    const Recording full(example_profile()), empty(std::move(nothing));
    for (const std::string extension : {".folded", ".speedscope.json", ".svg", ".html", ".pb.gz", ".csv"}) {
        CAPTURE(extension);
        const std::filesystem::path file = full.save(folder / ("%n" + extension));
        CHECK(file == folder / ("shop" + extension));
        std::ostringstream out;
        full.write(out, format_of(file));
        CHECK(out.str() == read_file(file));

        empty.save(file);
        if (extension != ".html")
            CHECK_HAS(extension == ".pb.gz" ? read(file).recording.trust_line() : read_file(file),
                      "too short to sample");
        Recording().save(folder / ("none" + extension));
    }
    for (const char* name : {"shop.folded", "none.folded", "shop.speedscope.json", "none.pb.gz"}) {
        CHECK(read(folder / name).recording.data().samples.empty());
    }
}

TEST_CASE("check_output throws what a save would, and writes nothing") {
    const Scratch folder;
    for (const char* name : {"a.png", "missing/a.svg", "%x.svg"}) {
        const std::string error = error_of([&] { check_output(folder / name); });
        CHECK(error != "no error");
        CHECK(error == error_of([&] { Recording().save(folder / name); }));
    }
    check_output(folder / "%n.svg");
    check_output(folder / "a.png", Format::svg);
    CHECK(files_in(folder) == 0);
    CHECK_HAS(error_of([] { check_output(path_of(999), Format::svg); }), "not open for writing");
}

TEST_CASE("a file size limit fails the save, raises no signal and keeps the earlier file") {
    const Scratch folder;
    write_file(folder / "a.folded", "earlier");
    const Recording large = recording_of(repeated("x", 200'000) + " 1");
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit small{1000, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    const std::string error = error_of([&] { large.save(folder / "a.folded"); });
    setrlimit(RLIMIT_FSIZE, &before);
    CHECK_HAS(error, "File too large");
    CHECK(read_file(folder / "a.folded") == "earlier");
    CHECK(files_in(folder) == 1);
}

TEST_CASE("a path that names a descriptor goes on where the host left off") {
    const Scratch folder;
    const int file = open((folder / "log").c_str(), O_RDWR | O_CREAT, 0600);
    REQUIRE(write(file, "first 1\n", 8) == 8);
    std::filesystem::create_symlink(path_of(file), folder / "link.folded");
    recording_of("second 2").save(folder / "link.folded");
    REQUIRE(write(file, "third 3\n", 8) == 8);
    CHECK(read_file(folder / "log") == "first 1\nsecond 2\nthird 3\n");
    lseek(file, 8, SEEK_SET);
    CHECK(totals_of(read(path_of(file)).recording.data()) == Totals{{"second", 2}, {"third", 3}});
    close(file);
}

TEST_CASE("non-blocking sockets carry a profile, and a closed one raises no SIGPIPE") {
    std::array<int, 2> ends{};
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) == 0);
    const Recording large = recording_of(repeated("x", 1'000'000) + " 1");
    std::thread sender([&] {
        large.save(path_of(ends[0]), Format::folded);
        shutdown(ends[0], SHUT_WR);
    });
    const Reading reading = read(path_of(ends[1]));
    sender.join();
    CHECK(totals_of(reading.recording.data()) == totals_of(large.data()));
    close(ends[1]);
    CHECK_HAS(error_of([&] { large.save(path_of(ends[0]), Format::folded); }), "Broken pipe");
    close(ends[0]);
}

TEST_CASE("reading names its input in warnings and errors") {
    const Scratch folder;
    std::istringstream in("a;b 1\nbad\n");
    in.exceptions(std::ios::failbit | std::ios::eofbit);
    const Reading reading = read(in, "the text");
    CHECK(reading.unread_lines == std::vector<std::uint64_t>{2});
    CHECK(reading.warnings.at(0).starts_with("the text: line 2 "));
    CHECK_HAS(error_of([&] { read(folder / "absent"); }), "absent: No such file");
    CHECK_HAS(error_of([&] { read(folder.path()); }), "Is a directory");
    std::ifstream unopened(folder / "absent");
    CHECK_HAS(error_of([&] { read(unopened); }), "the stream has failed");
    std::ofstream full("/dev/full");
    CHECK_HAS(error_of([&] { reading.recording.write(full, Format::csv); }), "the stream failed");
}

// NOLINTBEGIN(bugprone-use-after-move)
TEST_CASE("a moved-from Recording or Diff stays usable") {
    Recording source = recording_of("main;f 3");
    Recording target = std::move(source);
    CHECK(source.total() == 3);
    Recording assigned;
    assigned = std::move(target);
    CHECK(target.function("f").self == 3);
    CHECK(assigned.total() == 3);

    Diff diff(source, recording_of("main;f 5"));
    const Diff moved_diff = std::move(diff);
    CHECK(moved_diff.total().after == 5);
    CHECK(diff.basis() == Basis::absolute);
    CHECK_HAS(diff.table(), "Total: ");
}
// NOLINTEND(bugprone-use-after-move)
