// From version 2.5 on, CLI11 reflows a footer as a paragraph, which breaks the example commands in it.
#pragma once

#include <CLI/CLI.hpp>

#include <string>
#include <utility>

namespace wick::cli {

// Prints each footer as it is written.
class HelpFormatter final : public CLI::Formatter {
public:
    std::string make_help(const CLI::App* app, std::string name, CLI::AppFormatMode mode) const override {
        std::string help = Formatter::make_help(app, std::move(name), mode);
        help.erase(help.find_last_not_of(" \n") + 1);
        return help + "\n\n" + app->get_footer() + "\n";
    }

    std::string make_footer(const CLI::App*) const override { return {}; }
};

}  // namespace wick::cli
