#include <malloc.h>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <array>
#include <iostream>
#include <memory>
#include <new>
#include <span>

#include "commands.hpp"
#include "console.hpp"
#include "help_formatter.hpp"

namespace wick::cli {
namespace {

struct Command {
    const char* name;
    const char* summary;
    Action (*define)(CLI::App&);
};

constexpr std::array commands{
    Command{"run", "Profile a program, unchanged", run_command},
    Command{"convert", "Draw a flame graph, or convert, merge and filter profiles", convert_command},
    Command{"top", "Rank a profile's functions, lines, threads or steps", top_command},
    Command{"diff", "Show what changed between two profiles, beyond sampling noise", diff_command},
};

// For a command that takes another program's words, whether those start with `word`.
bool begins_program(const CLI::App* command, const std::vector<std::string>& before, std::string_view word) {
    if (command == nullptr || !command->get_positionals_at_end() || before.empty() || word.starts_with('-'))
        return false;
    const CLI::Option* flag = command->get_option_no_throw(before.back());
    return flag == nullptr || flag->get_items_expected_max() == 0;
}

// Last first, as CLI11 takes them. It would read the word after `--title=` as the title.
std::vector<std::string> arguments_of(int argc, char** argv, const CLI::App* command) {
    std::vector<std::string> arguments;
    bool are_flags = true;
    for (const std::string_view word : std::span(argv, static_cast<std::size_t>(argc)).subspan(1)) {
        are_flags = are_flags && word != "--" && !begins_program(command, arguments, word);
        const bool has_empty_value = are_flags && word.starts_with("--") && word.find('=') == word.size() - 1;
        arguments.emplace_back(word.substr(0, word.size() - (has_empty_value ? 1 : 0)));
        if (has_empty_value) arguments.emplace_back();
    }
    std::ranges::reverse(arguments);
    return arguments;
}

int run(int argc, char** argv) {
    CLI::App app("A sampling profiler that draws its own flame graphs.", "wick");
    app.formatter(std::make_shared<HelpFormatter>());
    app.set_version_flag("--version", "wick " WICK_VERSION);
    app.footer("Run 'wick SUBCOMMAND --help' for its flags and examples.");
    app.option_defaults()->take_last();

    const std::string name = argc > 1 ? argv[1] : "";
    // The others end soon. Memory that they gave back to the kernel would be faulted in again, for a tenth of the time.
    if (name != "run") mallopt(M_MMAP_THRESHOLD, 32 << 20), mallopt(M_TRIM_THRESHOLD, 128 << 20);
    Action action;
    for (const Command& command : commands) {
        CLI::App* const subcommand = app.add_subcommand(command.name, command.summary);
        if (name == command.name) action = command.define(*subcommand);
    }
    app.require_subcommand(0, 1);
    if (!action && argc > 1 && !name.starts_with('-')) {
        report("there is no command '" + name + "'; see 'wick --help'");
        return error_status;
    }

    try {
        app.parse(arguments_of(argc, argv, action ? app.get_subcommand(name) : nullptr));
    } catch (const CLI::Success& success) {
        return app.exit(success);
    } catch (const CLI::ParseError& error) {
        report(std::string(error.what()) + "; see 'wick " + (action ? name + " " : "") + "--help'");
        return error_status;
    }
    if (action) return action();
    std::cerr << app.help();
    return error_status;
}

}  // namespace
}  // namespace wick::cli

int main(int argc, char** argv) {
    std::ios::sync_with_stdio(false);
    try {
        return wick::cli::run(argc, argv);
    } catch (const std::bad_alloc&) {
        wick::cli::report("out of memory");
    } catch (const std::exception& error) {
        wick::cli::report(error.what());
    }
    return wick::cli::error_status;
}
