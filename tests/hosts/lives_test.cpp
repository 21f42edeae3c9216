// What becomes of a profile when its process forks, execs or dies, or when it cannot be saved.
#include <csignal>
#include <set>
#include <sstream>

#include <wick/wick.hpp>

#include "support/catch.hpp"
#include "support/command.hpp"

namespace {

namespace fs = std::filesystem;
using namespace wick;
using namespace wick::test;

// The CPU time of one of the functions in lives.cpp.
double seconds_in(const Recording& recording, const std::string& function) {
    return recording.function("hosts::(anonymous namespace)::" + function).total / 1e9;
}

Recording recording_in(const fs::path& path) { return read(path).recording; }

std::set<std::string> files_in(const fs::path& folder) {
    std::set<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
    return names;
}

// Where a message says that the profile has been put.
fs::path rescued_file(const std::string& message) {
    const std::string before = "profile is in ", extension = ".pb.gz";
    REQUIRE(message.find(before) != message.npos);
    const std::size_t start = message.find(before) + before.size();
    return message.substr(start, message.find(extension, start) + extension.size() - start);
}

// Each starts a case of lives.cpp so that its profile goes to out/p.pb.gz.
const std::vector<std::string> ways_to_save{
    "wick run -o out/p.pb.gz -- hosts_lives", "HOSTS_PROFILE=out/p.pb.gz hosts_lives_profiled",
    "HOSTS_UNTIL_EXIT=out/p.pb.gz hosts_lives_profiled", "WICK_OUTPUT=out/p.pb.gz hosts_lives_profiled"};

std::set<std::string> exports_of(const std::string& library) {
    const Outcome outcome = shell(Scratch(), "nm -DCj --defined-only '" WICK_BUILD_DIR "/lib/" + library + "'");
    REQUIRE(outcome.status == 0);
    std::set<std::string> names;
    std::istringstream lines(outcome.out);
    for (std::string line; std::getline(lines, line);) names.insert(line);
    return names;
}

}  // namespace

TEST_CASE("a child never overwrites its parent's file") {
    // A Profile is the parent's alone, and a dump at exit goes as far as it is inherited.
    const auto [variable, forked_files, started_files] = GENERATE(
        std::tuple("HOSTS_PROFILE", 0, 0), std::tuple("HOSTS_UNTIL_EXIT", 2, 0), std::tuple("WICK_OUTPUT", 2, 1));
    CAPTURE(variable);
    const Scratch folder;
    // The pipe ends with the last child.
    // LeakSanitizer warns of each thread that a child's parent had.
    const std::string errors = " 2>&1 >/dev/null | grep -v 'was not suspended'";
    CHECK(shell(folder, variable + ("=p.pb.gz hosts_lives_profiled early_parent 0.1" + errors)).out.empty());

    const Recording parent = recording_in(folder / "p.pb.gz");
    CHECK(seconds_in(parent, "parent_work") > 0);
    CHECK(seconds_in(parent, "forked_work") + seconds_in(parent, "started_work") == 0);
    int forked = 0, started = 0;
    for (const std::string& name : files_in(folder.path())) {
        if (name == "p.pb.gz") continue;
        const Recording child = recording_in(folder / name);
        CHECK(seconds_in(child, "parent_work") == 0);
        forked += seconds_in(child, "forked_work") > 0 ? 1 : 0;
        started += seconds_in(child, "started_work") > 0 ? 1 : 0;
    }
    CHECK(forked == forked_files);
    CHECK(started == started_files);
}

TEST_CASE("wick run puts each process under a root of its own") {
    const Scratch folder;
    const std::string program = GENERATE("hosts_lives", "hosts_lives_profiled");
    const Outcome outcome = shell(folder, "wick run -o p.pb.gz -- " + program + " family 0.1");
    REQUIRE(outcome.status == 0);
    std::string parent, forked, started;
    std::istringstream(outcome.err) >> parent >> forked >> started;

    const Recording recording = recording_in(folder / "p.pb.gz");
    const std::array processes{std::tuple(program + " (pid " + parent + ")", "parent_work", 0.1),
                               std::tuple(program + " (pid " + forked + ")", "forked_work", 0.2),
                               std::tuple("relative (pid " + started + ")", "started_work", 0.3)};
    for (const auto& [root, work, seconds] : processes) {
        CAPTURE(root, recording.trust_line());
        CHECK(seconds_in(recording, work) == Approx(seconds).margin(0.05));
        CHECK(recording.function(root).total / 1e9 >= seconds_in(recording, work));
        CHECK(recording.function(root).total / 1e9 < seconds_in(recording, work) + 0.09);
    }
}

TEST_CASE("under wick run the profile survives every ending") {
    const auto [ending, status, most_lost] =
        GENERATE(std::tuple("_exit", 3, 0.05), std::tuple("ctrl_c", 128 + SIGINT, 0.2),
                 std::tuple("sigterm", 128 + SIGTERM, 0.2), std::tuple("crash", 128 + SIGSEGV, 0.2),
                 std::tuple("abort", 128 + SIGABRT, 0.2), std::tuple("sigkill", 128 + SIGKILL, 0.2));
    const Scratch folder;
    const Outcome outcome =
        shell(folder,
              "ulimit -c 0; ASAN_OPTIONS=handle_segv=0 setsid -w env --default-signal wick run -o p.pb.gz -- "
              "hosts_lives ends_by_" +
                  std::string(ending) + " 0.48");
    CAPTURE(ending, outcome.err);
    CHECK(outcome.status == status);
    const Recording recording = recording_in(folder / "p.pb.gz");
    CHECK(seconds_in(recording, "parent_work") >= 0.48 - most_lost);
    // What is lost is owned up to.
    CHECK(std::chrono::duration<double>(recording.trust()->used).count() >= 0.47);
}

TEST_CASE("a profile is saved when another thread calls exit") {
    const std::string way = GENERATE(from_range(ways_to_save));
    const Scratch folder;
    const Outcome outcome = shell(folder, "mkdir out; " + way + " ends_on_another_thread 0.1");
    CAPTURE(way, outcome.err);
    CHECK(outcome.status == 3);
    CHECK(seconds_in(recording_in(folder / "out/p.pb.gz"), "parent_work") == Approx(0.1).margin(0.05));
}

TEST_CASE("a profile whose folder has vanished is put elsewhere") {
    const std::string way = GENERATE(from_range(ways_to_save));
    const Scratch folder;
    const Outcome outcome = shell(folder, "mkdir out; TMPDIR=$PWD " + way + " removes_folder 0.1");
    CAPTURE(way);
    CHECK(outcome.out == "ok removes_folder\n");
    CHECK_HAS(outcome.err, "out/p.pb.gz: No such file or directory");
    CHECK(seconds_in(recording_in(rescued_file(outcome.err)), "parent_work") > 0);
}

TEST_CASE("an error is not written to a data file that has the number of standard error") {
    const std::string way = GENERATE(from_range(ways_to_save));
    const Scratch directory;
    const Outcome outcome = shell(directory, "mkdir out; TMPDIR=$PWD " + way + " reuses_standard_error 0.1");
    CAPTURE(way);
    CHECK(outcome.out == "ok reuses_standard_error\n");
    CHECK(read_file(directory / "data").empty());
    // The save has failed, so there was an error to write.
    CHECK(shell(directory, "ls */*.pb.gz").status == 0);
}

TEST_CASE("a full disk leaves the earlier file whole, and the profile is put elsewhere") {
    const std::string way = GENERATE(from_range(ways_to_save));
    const Scratch folder;
    const std::string mount = "mkdir -p out && unshare -Urm bash -ec 'mount -t tmpfs -o size=4k none out; ";
    if (shell(folder, mount + "'").status != 0) SKIP_ALOUD("no small file system can be mounted");
    const Outcome outcome = shell(folder, mount + "echo earlier >out/p.pb.gz; TMPDIR=$PWD " + way +
                                              " work 0.1 || true; ls -A out; cat out/p.pb.gz'");
    CAPTURE(way);
    CHECK(outcome.out == "ok work\np.pb.gz\nearlier\n");
    CHECK_HAS(outcome.err, "out/p.pb.gz: No space left on device");
    CHECK(seconds_in(recording_in(rescued_file(outcome.err)), "parent_work") > 0);
}

TEST_CASE("a recording can be saved after saves have failed") {
    const Scratch folder;
    Profile profile;
    for (const std::clock_t end = std::clock() + CLOCKS_PER_SEC / 10; std::clock() < end;) {
    }
    const Recording recording = profile.stop();
    const auto failure_of = [&](const fs::path& path) {
        try {
            recording.save(path, Format::folded);
        } catch (const Error& error) {
            return std::string(error.what());
        }
        return std::string();
    };
    CHECK_HAS(failure_of("/dev/full"), "No space left on device");
    CHECK_HAS(failure_of(folder / "gone/p.folded"), "No such file or directory");
    CHECK(recording.total() > 0);
    CHECK(recording_in(recording.save(folder / "p.pb.gz")).total() == Approx(recording.total()));
}

TEST_CASE("the libraries export only the API and their hooks") {
    std::set<std::string> hooks{"pthread_create", "pthread_sigmask", "sigprocmask", "sigaction", "signal",
                                "__sysv_signal",  "sigset",          "sigaltstack", "unshare",   "setns",
                                "setuid",         "setgid",          "seteuid",     "setegid",   "setreuid",
                                "setregid",       "setresuid",       "setresgid",   "setgroups", "initgroups"};
    std::set<std::string> rest = exports_of("libwick.so");
    // The API lies directly in the namespace, whose inner ones have lower-case names.
    const std::size_t api = std::erase_if(rest, [](std::string_view name) {
        for (const std::string_view kind : {"typeinfo for ", "typeinfo name for ", "vtable for "}) {
            if (name.starts_with(kind)) name.remove_prefix(kind.size());
        }
        if (!name.starts_with("wick::")) return false;
        name.remove_prefix(std::string_view("wick::").size());
        // What the inline part of a step needs.
        if (name.starts_with("detail::")) return true;
        return std::isupper(name.front()) != 0 || name.substr(0, name.find('(')).find("::") == name.npos;
    });
    CHECK(api > 0);
    // The preloaded library leaves a program that links wick to these.
    CHECK(rest.erase("wick_join_run") + rest.erase("wick_flush_run") == 2);
    // A sanitizer adds marks of its own.
    std::erase_if(rest, [](const std::string& name) { return name.find("asan_") != name.npos; });
    CHECK(rest == hooks);

    hooks.insert({"_exit", "_Exit", "execl", "execle", "execlp", "execv", "execve", "execveat", "execvp", "execvpe",
                  "fexecve", "posix_spawn", "posix_spawnp"});
    CHECK(exports_of("wick/libwick-preload.so") == hooks);
}
