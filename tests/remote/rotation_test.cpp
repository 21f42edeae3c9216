#include <set>
#include <thread>

#include "checks.hpp"
#include "sampler/workloads.hpp"

using namespace wick;
using namespace wick::test;
using namespace std::chrono_literals;
namespace fs = std::filesystem;
using std::chrono::steady_clock;

namespace {

std::set<fs::path> visible_files(const fs::path& folder) {
    std::set<fs::path> files;
    for (const fs::path& file : fs::directory_iterator(folder)) {
        if (!file.filename().native().starts_with('.')) files.insert(file);
    }
    return files;
}

// Its one stack weighs 2 to the power of `minute`, so a sum tells which pieces are there.
Piece piece_at(int minute, bool last = false) {
    const steady_clock::time_point from(minute * 1min);
    return {read_bytes("work " + std::to_string(1 << minute) + "\n"), from, from + 1min, last};
}

}  // namespace

TEST_CASE("pieces follow each other with no gap, and add up to a profile that ran beside them") {
    std::vector<Piece> pieces;
    const Feed feed{20ms, [&](const std::string& name, bool forked) {
                        CHECK((name == "pieces" && !forked));
                        return [&](const Piece& piece) { pieces.push_back(piece); };
                    }};
    Profile whole;
    Continuous profile(feed, {.name = "pieces"});
    spin(1);
    profile.stop();
    const Recording expected = whole.stop();

    REQUIRE(pieces.size() > 10);
    std::vector<Recording> parts;
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        CHECK(pieces[index].last == (index + 1 == pieces.size()));
        CHECK((index == 0 || pieces[index].from == pieces[index - 1].to));
        parts.push_back(pieces[index].recording);
    }
    CHECK(merge(parts).total() / 1e9 == about(expected.total() / 1e9));
}

TEST_CASE("rotated files of a program and its workers merge to their time") {
    const Scratch folder;
    const std::string host =
        GENERATE("WICK_ROTATE=app.pb.gz WICK_EVERY=0.1 WICK_KEEP=1000 remote_host", "remote_host rotate app.pb.gz");
    const Outcome outcome = run(folder, host + " parent 0.5 workers 2 0.5");
    CHECK((outcome.status == 0 && outcome.err.empty()));
    CHECK(visible_files(folder.path()).size() >= 15);
    CHECK(seconds_under(merge_files(folder, "app.*"), "parent_work") == about(0.5));
    const Recording workers = merge_files(folder, "app.*Z.[0-9]*.pb.gz");
    CHECK(seconds_under(workers, "worker_work") == about(1));
    CHECK(seconds_under(workers, "parent_work") == 0);
}

TEST_CASE("under wick run, rotated files hold exactly the samples of the whole profile") {
    const Scratch folder;
    const Outcome outcome = run(folder,
                                "mkdir files; WICK_ROTATE=files/%n-%t.pb.gz wick run --every 100ms --keep 1000 -o "
                                "whole.pb.gz -- remote_host parent 0.3 workers 2 0.3");
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    const Recording whole = read(folder / "whole.pb.gz").recording, merged = merge_files(folder, "files/*");
    CHECK(visible_files(folder / "files").size() >= 5);
    CHECK(merged.trust()->samples == whole.trust()->samples);
    CHECK(merged.trust()->used == whole.trust()->used);
    CHECK(seconds_under(merged, "worker_work") == seconds_under(whole, "worker_work"));
    CHECK(seconds_under(merged, "worker_work") == about(0.6));
}

TEST_CASE("under wick run, a step that crosses rotated files keeps its start, duration and count", "[timing]") {
    const Scratch directory;
    const Outcome result = run(directory,
                               "mkdir files; WICK_ROTATE=files/%n-%t.pb.gz wick run --every 300ms --keep 1000 -o "
                               "whole.pb.gz -- remote_host step 5");
    INFO(result.err);
    REQUIRE(result.status == 0);
    const std::vector<StepTotal> expected = read(directory / "whole.pb.gz").recording.steps();
    const std::vector<StepTotal> merged = merge_files(directory, "files/*").steps();
    REQUIRE((expected.size() == 2 && merged.size() == 2));
    CHECK((expected[0].count == 1 && expected[1].count == 5));
    CHECK(expected[1].duration >= 1s);
    for (std::size_t index = 0; index < merged.size(); ++index) {
        CHECK(merged[index].count == expected[index].count);
        CHECK(merged[index].duration == expected[index].duration);
        CHECK(merged[index].self == expected[index].self);
        // Each file reads the system clock for its own start time.
        CHECK(std::chrono::abs(merged[index].start - expected[index].start) < 10ms);
    }

    int files_with_step_count = 0;
    for (const fs::path& file : visible_files(directory / "files")) {
        const std::vector<StepTotal> steps = read(file).recording.steps();
        if (!steps.empty() && steps[0].count == 1) ++files_with_step_count;
    }
    CHECK(files_with_step_count >= 3);
}

TEST_CASE("rotation keeps the newest intervals, and deletes only what wick wrote") {
    const Scratch folder;
    const Feed feed = rotate({.path = folder / "app.folded", .keep = 3});
    const Outlet parent = feed.open("app", false);
    parent(piece_at(0));
    const fs::path edited = *visible_files(folder.path()).begin();
    write_file(edited, "edited 1024\n");
    write_file(folder / "app.20200101T000000Z.folded", "foreign 2048\n");
    feed.open("app", true)(piece_at(1, true));
    rotate({.path = folder / "other.folded", .keep = 3}).open("app", false)(piece_at(12, true));
    for (int minute = 1; minute < 6; ++minute) parent(piece_at(minute));
    CHECK(merge_files(folder, "*").total() == 8 + 16 + 32 + 1024 + 2048 + 4096);

    // A later run, with a worker whose files do not push out the parent's.
    const Feed again = rotate({.path = folder / "app.folded", .keep = 3});
    for (const bool forked : {false, true}) again.open("app", forked)(piece_at(7, true));
    CHECK(merge_files(folder, "app.*").total() == 16 + 32 + 2 * 128 + 1024 + 2048);
}

TEST_CASE("programs that are given one path lose none of each other's files") {
    const Scratch folder;
    {
        std::vector<std::jthread> programs;
        for (const char* name : {"first", "second", "third"}) {
            Piece piece = piece_at(0);
            piece.recording = Profile(Options{.name = name}).stop();
            programs.emplace_back([piece, outlet = rotate({folder / "app.pb.gz"}).open(name, false)] {
                for (int file = 0; file < 50; ++file) outlet(piece);
            });
        }
    }
    CHECK(visible_files(folder.path()).size() == 150);
}

TEST_CASE("intervals wait for a folder that has vanished, up to a limit") {
    const Scratch folder;
    create_directory(folder / "files");
    const Outlet outlet = rotate({.path = folder / "files/app.folded"}).open("app", false);
    remove(folder / "files");
    std::string report;
    for (int minute = 0; minute < 12; ++minute) report = error_of([&] { outlet(piece_at(minute)); });
    CHECK_HAS(report, "No such file or directory; intervals waiting: 10, dropped: 2");
    create_directory(folder / "files");
    CHECK_HAS(error_of([&] { outlet(piece_at(12)); }), "written again; intervals dropped: 2");
    CHECK(merge_files(folder, "files/*").total() == (1 << 13) - 4);
}

TEST_CASE("bad settings for a continuous profile are refused at once") {
    const Scratch folder;
    const fs::path path = folder / "a.pb.gz";
    CHECK_HAS(error_of([&] { rotate({.path = folder / "absent/a.pb.gz"}); }), "No such file");
    CHECK_HAS(error_of([&] { rotate({.path = path, .keep = 0}); }), "keep must be");
    CHECK_HAS(error_of([&] { const Continuous profile(rotate({.path = path, .every = 0s})); }), "every must be");
    CHECK_HAS(error_of([&] { const Continuous profile(rotate({path}), {.paused = true}); }), "whole process");
    CHECK_HAS(run(folder, "wick run --rotate a.pb.gz --keep -1 -- true").err, "--keep must be");
    CHECK_HAS(run(folder, "wick run --every 10s -- true").err, "--every needs --rotate or --push");
    CHECK(run(folder, "WICK_EVERY=10s wick run -o a.pb.gz -- remote_host").status == 0);
    CHECK_HAS(run(folder, "wick run --rotate a.pb.gz --focus main -- true").err, "filters apply to -o");

    std::vector<Continuous> profiles;
    const Feed nowhere{1h, [](const std::string&, bool) { return [](const Piece&) {}; }};
    const auto start_many = [&] {
        while (profiles.size() < 17) profiles.emplace_back(nowhere);
    };
    CHECK_HAS(error_of(start_many), "16 continuous profiles");
}
