#include "flags.hpp"

#include <CLI/CLI.hpp>

#include <charconv>
#include <cmath>
#include <map>

#include <wick/error.hpp>
#include <wick/options.hpp>

namespace wick::cli {
namespace {

// Takes the number off the start of `text`.
template <class Number>
std::optional<Number> take_number(std::string_view& text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || !std::isfinite(static_cast<double>(number))) return std::nullopt;
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return number;
}

[[noreturn]] void refuse(const std::string& flag, const std::string& valid, const std::string& text) {
    throw Error(flag + " must be " + valid + ", not '" + text + "'");
}

template <class Number>
Number parse_number(const std::string& flag, const std::string& text) {
    std::string_view rest = text;
    const std::optional<Number> number = take_number<Number>(rest);
    if (number && rest.empty()) return *number;
    refuse(flag,
           std::is_unsigned_v<Number>   ? "a whole number, 0 or more"
           : std::is_integral_v<Number> ? "a whole number"
                                        : "a number",
           text);
}

Group parse_group(const std::string& text) {
    if (text.starts_with("label:")) return {By::label, text.substr(text.find(':') + 1)};
    const std::map<std::string, By> kinds{
        {"process", By::process}, {"thread", By::thread}, {"step", By::step}, {"state", By::state}};
    if (!kinds.contains(text)) refuse("--group", "process, thread, step, state or label:KEY", text);
    return {kinds.at(text)};
}

// Adds flags under one heading of the help.
class Section {
public:
    using Take = std::function<void(const std::string&)>;

    Section(CLI::App& command, std::string heading) : command_(command), heading_(std::move(heading)) {}

    // The last use wins.
    CLI::Option* value(const std::string& flag, const std::string& kind, const Take& take, const std::string& help) {
        const auto take_all = [take](const CLI::results_t& values) {
            for (const std::string& value : values) take(value);
            return true;
        };
        return command_.add_option(flag, CLI::callback_t(take_all), help)->type_name(kind)->group(heading_);
    }

    CLI::Option* each(const std::string& flag, const std::string& kind, const Take& take, const std::string& help) {
        return value(flag, kind, take, help)->take_all();
    }

    void text(const std::string& flag, const std::string& kind, std::string& field, const std::string& help) {
        value(flag, kind, [&field](const std::string& text) { field = text; }, help);
    }

    void list(const std::string& flag, const std::string& kind, std::vector<std::string>& field,
              const std::string& help) {
        each(flag, kind, [&field](const std::string& text) { field.push_back(text); }, help);
    }

    template <class Number, class Field>
    void number(const std::string& flag, const std::string& kind, Field& field, const std::string& help) {
        value(flag, kind, [&field, flag](const std::string& text) { field = parse_number<Number>(flag, text); }, help);
    }

    void time(const std::string& flag, std::optional<std::chrono::nanoseconds>& field, const std::string& help) {
        value(flag, "TIME", [&field, flag](const std::string& text) { field = parse_time(flag, text); }, help);
    }

    void flag(const std::string& flag, bool& field, const std::string& help) {
        command_.add_flag(flag, field, help)->group(heading_);
    }

private:
    CLI::App& command_;
    std::string heading_;
};

constexpr const char* drawing_heading = "Drawing";

void add_drawing_flags(CLI::App& command, Drawing& drawing) {
    Section flags(command, drawing_heading);
    flags.text("--title", "TEXT", drawing.title, "The heading");
    flags.text("--subtitle", "TEXT", drawing.subtitle, "A line under the heading");
    flags.text("--notes", "TEXT", drawing.notes, "Kept in the file, and not drawn");
    flags.number<int>("--width", "PIXELS", drawing.width, "Of the picture (1200, or a wider window's)");
    flags.number<int>("--height", "PIXELS", drawing.height, "Of each row (" + std::to_string(drawing.height) + ")");
    flags.text("--minwidth", "N", drawing.minwidth, "Omit boxes under N pixels (0.1), or under N%");
    flags.text("--fonttype", "FAMILY", drawing.fonttype, "The font");
    flags.number<double>("--fontsize", "PIXELS", drawing.fontsize, "Its size (12)");
    flags.number<double>("--fontwidth", "RATIO", drawing.fontwidth, "A character's mean width over the size");
    flags.text("--countname", "TEXT", drawing.countname, "What the counts are of, such as ms");
    flags.text("--nametype", "TEXT", drawing.nametype, "What stands before a name, such as Function:");
    // flamegraph.pl takes any unique start of a flag, and its examples use these two.
    flags.text("--colors,--color", "NAME", drawing.colors,
               "hot, mem, io, wakeup, chain, java, js, perl, red,\ngreen, blue, aqua, yellow, purple or orange");
    flags.text("--bgcolors,--bgcolor", "NAME", drawing.bgcolors, "yellow, blue, green, grey or #rrggbb");
    flags.flag("--hash", drawing.hash, "Give names that start alike a like shade");
    flags.number<double>("--total", "COUNT", drawing.total, "The count that the full width stands for");
    flags.number<double>("--factor", "N", drawing.factor, "Multiply the counts that are shown");
    flags.flag("--reverse", drawing.reverse, "Merge stacks from the innermost function");
    flags.flag("--inverted", drawing.inverted, "Hang the graph from the top");
    flags.flag("--flamechart", drawing.flamechart, "Keep samples in time order");
    flags.flag("--negate", drawing.negate, "Swap a diff's red and blue");
    flags.flag("--all-frames", drawing.all_frames, "Show call plumbing and each level of a recursion");
    flags.flag("--embed-source", drawing.embed_source, "Put the sampled source lines in the HTML viewer");
    // flamegraph.pl's flag for a palette that holds between runs, as wick's always does.
    command.add_flag("--cp")->group("");
}

}  // namespace

void add_output_flags(CLI::App& command, Outputs& outputs) {
    Section flags(command, "Output");
    flags.list("-o,--output", "FILE", outputs.files,
               "Write FILE: .svg, .html, .folded, .pb.gz, .csv or\n.speedscope.json; - is standard output; repeatable");
    flags.value(
        "--format", "NAME", [&outputs](const std::string& name) { outputs.format = format_named(name); },
        "svg, html, folded, pprof, csv or speedscope");
    add_drawing_flags(command, outputs.drawing);
}

bool has_drawing_flags(const CLI::App& command) {
    return std::ranges::any_of(command.parse_order(),
                               [](const CLI::Option* flag) { return flag->get_group() == drawing_heading; });
}

void add_filter_flags(CLI::App& command, Filter& filter) {
    Section flags(command, "Filters");
    flags.list("--focus", "REGEX", filter.focus, "Keep the stacks that have such a function");
    flags.list("--ignore", "REGEX", filter.ignore, "Drop the stacks that have such a function");
    flags.list("--hide", "REGEX", filter.hide, "Take such functions out; callers get their time");
    flags.list("--thread", "NAME", filter.threads, "Keep a thread, by id or by name, with * and ?");
    flags.list("--hide-thread", "NAME", filter.hide_threads, "Drop a thread");
    flags.list("--step", "NAME", filter.steps, "Keep what ran inside a step");
    flags.list("--hide-step", "NAME", filter.hide_steps, "Drop what ran inside a step");
    flags.list("--label", "KEY=VALUE", filter.labels, "Keep the samples with a label");
    flags.list("--hide-label", "KEY=VALUE", filter.hide_labels, "Drop the samples with a label");
    flags.time("--from", filter.from, "Drop what came earlier: 1.5s, 250ms, 2m");
    flags.time("--to", filter.to, "Drop what came from then on");
    flags
        .each(
            "--state", "NAME", [&filter](const std::string& name) { filter.states.push_back(state_named(name)); },
            "Keep running, runnable, lock, io or sleep")
        ->delimiter(',');
    flags.flag("--off-cpu", filter.off_cpu, "Keep only the time that threads waited");
    flags.flag("--own-code", filter.own_code, "Hide the functions of libraries and the system");
    flags.flag("--collapse-recursion", filter.collapse_recursion, "Make one frame of a function that calls itself");
    flags.flag("--full-names", filter.full_names, "Name functions with templates and arguments");
    flags.text("--metric", "NAME", filter.metric, "The metric that gives widths and amounts");
    flags.text("--per", "NAME", filter.per, "Show the ratio of that metric to this one");
    flags
        .each(
            "--group", "WHAT", [&filter](const std::string& text) { filter.groups.push_back(parse_group(text)); },
            "Give a root to each process, thread, step, state\nor label:KEY")
        ->delimiter(',');
    command.add_flag_callback(
               "--no-ids", [&filter] { filter.ids = false; }, "Merge threads and processes of one name")
        ->group("Filters");
}

void add_rows_flag(CLI::App& command, std::size_t& rows) {
    Section(command, "Options")
        .value(
            "-n,--rows", "N", [&rows](const std::string& text) { rows = parse_number<std::size_t>("--rows", text); },
            "The most rows of a table (" + std::to_string(rows) + "); 0 gives all");
}

double parse_percent(const std::string& flag, const std::string& text) {
    std::string_view unit = text;
    const std::optional<double> number = take_number<double>(unit);
    if (!number || *number < 0 || !(unit.empty() || unit == "%")) refuse(flag, "a percentage, 0 or more", text);
    return *number;
}

}  // namespace wick::cli
