// `wick run`
#include <sys/resource.h>
#include <sys/wait.h>
#include <CLI/CLI.hpp>

#include <csignal>
#include <memory>

#include <wick/profile.hpp>
#include <wick/program.hpp>

#include "console.hpp"
#include "feeds.hpp"
#include "flags.hpp"
#include "inputs.hpp"
#include "progress.hpp"

namespace wick::cli {
namespace {

struct RunRequest {
    std::vector<std::string> command;
    Options options;
    Outputs outputs;
    FeedRequest feeds;
    Filter filter;
    bool wait_all = false;
};

// False if the profile could not be saved as asked.
bool save(const Recording& recording, const RunRequest& request) {
    report(recording.trust_line());
    try {
        for (const auto& path : request.outputs.write(filter_for_output(recording, request.filter))) {
            report("wrote " + path.string());
        }
        return true;
    } catch (const Error& error) {
        report(error.what());
    }
    try {
        report("the whole profile is in " + recording.rescue().string() + "; `wick convert` draws it");
    } catch (const Error& error) {
        report(error.what());
    }
    return false;
}

// So that the caller sees what it would have seen of the program.
int end_as(int status) {
    if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
    const int signal = WTERMSIG(status);
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    return 128 + signal;
}

int run(RunRequest& request) {
    const std::vector<Feed> feeds = feeds_for(request.feeds, request.outputs.drawing);
    const bool saves = feeds.empty() || !request.outputs.files.empty() || request.outputs.format;
    if (!saves && Filter{.per = request.filter.per} != request.filter) {
        throw Error("filters apply to -o alone, and there is none: filter the files or the server's data afterwards");
    }
    if (saves && request.outputs.files.empty()) request.outputs.files = {request.outputs.format ? "-" : "profile.html"};
    request.options.per = std::exchange(request.filter.per, {});
    request.outputs.check(request.options.name);
    request.filter.check();
    int status = 0;
    bool saved = false;
    try {
        Program program(request.command, request.options, {feeds, saves});
        status = program.wait();
        if (request.wait_all) program.wait_for_descendants();
        saved = !saves || save(with_progress("naming frames", [&] { return program.take(); }), request);
    } catch (const StartError& error) {
        report(error.what());
        return error.status();
    }
    return status == 0 && !saved ? error_status : end_as(status);
}

}  // namespace

Action run_command(CLI::App& command) {
    const auto owner = std::make_shared<RunRequest>();
    RunRequest& request = *owner;
    Options& options = request.options;
    command.add_option("PROGRAM", request.command, "The program and its arguments")
        ->required()
        ->take_all()
        ->type_name("");
    command.positionals_at_end();
    command
        .add_option_function<std::string>(
            "--rate", [&options](const std::string& text) { options.rate = parse_rate("--rate", text); },
            "Samples a second, from 1 to 10,000 (99)")
        ->type_name("HZ")
        ->envname("WICK_RATE");
    command
        .add_option_function<std::string>(
            "--clock", [&options](const std::string& text) { options.clock = parse_clock("--clock", text); },
            "cpu, or wall to see waiting too (cpu)")
        ->type_name("CLOCK")
        ->envname("WICK_CLOCK");
    command.add_flag("--cpi", options.cpi, "Count cycles, and colour by cycles per instruction");
    command.add_option("--event", options.event, "Count a perf event, such as cache-misses")->type_name("EVENT");
    command.add_option("--name", options.name, "The profile's name: its title, and a path's %n")->type_name("TEXT");
    command.add_flag("--wait-all", request.wait_all, "Also wait for what it leaves running, such as a daemon");
    add_output_flags(command, request.outputs);
    add_feed_flags(command, request.feeds);
    add_filter_flags(command, request.filter);
    command.get_option("--per")
        ->description("Also count this event, or cpu, and colour by the ratio")
        ->type_name("EVENT");
    command.footer(R"(With no -o, --rotate, --push or --serve, it writes profile.html. Children that the
program forks or execs are in the same profile. The exit status is the program's.
Credentials come from WICK_PUSH_USER, WICK_PUSH_PASSWORD, WICK_PUSH_TOKEN and
WICK_SERVE_TOKEN; with _FILE, each of the last three names a file.

Examples:
  wick run -- ./server --port 8080
  wick run -o app.svg -o app.pb.gz --rate 999 -- ./app
  wick run --push http://localhost:4040 --serve 6060 -- ./server
  wick run --clock wall -- make -j8
  wick run --event page-faults --per cpu -- python3 load.py)");
    return [owner] { return run(*owner); };
}

}  // namespace wick::cli
