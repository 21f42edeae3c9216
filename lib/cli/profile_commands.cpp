// The commands that work on saved profiles.
#include <unistd.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <memory>
#include <span>

#include <wick/diff.hpp>
#include <wick/error.hpp>
#include <wick/top.hpp>

#include "console.hpp"
#include "flags.hpp"
#include "inputs.hpp"
#include "progress.hpp"

namespace wick::cli {
namespace {

constexpr int gate_status = 1;

// Profiles that are merged and filtered.
struct Inputs {
    std::vector<std::string> files;
    Filter filter;

    void add_files_to(CLI::App& command) {
        const std::string help =
            "Folded text, perf script text, pprof, speedscope\nor stackprof JSON; standard input by default";
        command.add_option("FILE", files, help)->take_all()->type_name("");
    }
};

struct DiffRequest {
    std::string before, after;
    Filter filter{.ids = false};  // Ids differ from run to run.
    Outputs outputs;
    std::optional<Basis> basis;
    std::optional<double> fail_over;
    std::size_t rows = Top().rows;
};

int apply_gate(const Diff& diff, double percent) {
    constexpr std::size_t most_named = 5;
    const std::vector<FunctionChange> over = diff.regressions(percent);
    if (over.empty()) return 0;
    std::ostringstream limit;
    limit << percent;
    report("grew beyond noise by over " + limit.str() + "% of the earlier total:");
    for (const FunctionChange& change : std::span(over).first(std::min(over.size(), most_named))) {
        report("  " + diff.describe(change));
    }
    if (over.size() > most_named) report("  and " + std::to_string(over.size() - most_named) + " more");
    return gate_status;
}

int run_diff(DiffRequest& request) {
    Outputs& outputs = request.outputs;
    if (outputs.files.empty() && outputs.format) outputs.files = {"-"};
    if (request.before == "-" && request.after == "-") throw Error("standard input can be read only once");
    outputs.check();
    request.filter.check();

    const Recording before = filter_with_warning(load_profiles({request.before}), request.filter);
    const Recording after = filter_with_warning(load_profiles({request.after}), request.filter);
    if (before.empty() && after.empty()) throw Error("there is nothing to compare: neither side has samples");
    const Diff diff = with_progress("comparing", [&] { return Diff(before, after, request.basis); });

    outputs.write(diff.recording());
    if (!outputs.has_standard_output()) print(diff.table(request.rows, terminal_of(STDOUT_FILENO)));
    return request.fail_over ? apply_gate(diff, *request.fail_over) : 0;
}

}  // namespace

Action convert_command(CLI::App& command) {
    struct Request : Inputs {
        Outputs outputs;
    };
    const auto request = std::make_shared<Request>();
    request->add_files_to(command);
    add_output_flags(command, request->outputs);
    add_filter_flags(command, request->filter);
    command.footer(R"(Several inputs merge. With no -o, folded text or --format goes to standard output.

Examples:
  wick convert app.pb.gz -o app.svg -o app.html
  perf script | wick convert -o perf.svg
  cat x.folded | wick convert --countname=ms --width=1600 --format svg > x.svg
  wick convert app.pb.gz --off-cpu --group thread -o waiting.svg
  wick convert app-*.pb.gz --focus parse --own-code -o parse.svg)");
    return [request, &command] {
        Outputs& outputs = request->outputs;
        if (outputs.files.empty()) outputs.files = {"-"};
        outputs.check();
        request->filter.check();
        // flamegraph.pl's users type `> x.svg`.
        if (outputs.files == std::vector<std::string>{"-"} && !outputs.format && has_drawing_flags(command)) {
            report("this writes folded text, which the drawing flags do not change: add --format svg or -o FILE.svg");
        }
        outputs.write(filter_for_output(load_profiles(request->files), request->filter));
        return 0;
    };
}

Action top_command(CLI::App& command) {
    struct Request : Inputs {
        Top tables;
    };
    const auto request = std::make_shared<Request>();
    Top& tables = request->tables;
    request->add_files_to(command);
    add_rows_flag(command, tables.rows);
    command.add_flag("--by-total", tables.by_total, "Rank by total, not by self");
    command.add_option("--callers", tables.callers, "Who calls a function, by its name or a regex")
        ->type_name("FUNCTION");
    command.add_option("--callees", tables.callees, "What it calls")->type_name("FUNCTION");
    command.add_option("--lines", tables.lines, "Its hottest lines; . is every function")->type_name("FUNCTION");
    command.add_flag("--threads", tables.threads, "Each thread's share");
    command.add_flag("--steps", tables.steps, "Each step's start, count and duration");
    add_filter_flags(command, request->filter);
    command.footer(R"(Self is the time in a function's own code. Total includes all that it calls.

Examples:
  wick top app.pb.gz
  wick top app.pb.gz --own-code --by-total -n 10
  wick top app.pb.gz --callers malloc
  wick top app.pb.gz --callees parse --lines parse
  perf script | wick top --threads)");
    return [request] {
        request->filter.check();
        const Recording recording = filter_with_warning(load_profiles(request->files), request->filter);
        print(with_progress("ranking", [&] { return top(recording, request->tables, terminal_of(STDOUT_FILENO)); }));
        return 0;
    };
}

Action diff_command(CLI::App& command) {
    const auto owner = std::make_shared<DiffRequest>();
    DiffRequest& request = *owner;
    command.add_option("BEFORE", request.before, "The earlier profile, in any format; - is\nstandard input")
        ->required()
        ->type_name("");
    command.add_option("AFTER", request.after, "The later one")->required()->type_name("");
    add_rows_flag(command, request.rows);
    command
        .add_option_function<std::string>(
            "--fail-over",
            [&request](const std::string& text) { request.fail_over = parse_percent("--fail-over", text); },
            "Exit 1 if the total or a function grew beyond\nnoise by over this share of the earlier total")
        ->type_name("PERCENT");
    const auto add_basis = [&](const std::string& flag, Basis basis, const std::string& help) {
        return command.add_flag_callback(flag, [&request, basis] { request.basis = basis; }, help);
    };
    CLI::Option* const absolute = add_basis("--absolute", Basis::absolute, "Compare amounts, also for benchmarks");
    add_basis("--shares", Basis::share, "Compare shares of each profile's total")->excludes(absolute);
    add_output_flags(command, request.outputs);
    add_filter_flags(command, request.filter);
    command.footer(R"(It compares each function with all that it calls, by name: in absolute time, or
for each iteration if both profiles are of a benchmark. Red grew, blue shrank,
and grey is within noise. The exit status is 1 from --fail-over, 2 on an error.

Examples:
  wick diff before.pb.gz after.pb.gz
  wick diff before.pb.gz after.pb.gz -o diff.svg
  wick diff main.pb.gz branch.pb.gz --fail-over 5
  wick diff monday.folded tuesday.folded --shares --focus handle_request)");
    return [owner] { return run_diff(*owner); };
}

}  // namespace wick::cli
