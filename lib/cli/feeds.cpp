#include "feeds.hpp"

#include <dlfcn.h>
#include <CLI/CLI.hpp>

#include <cstdlib>
#include <cstring>

#include <wick/error.hpp>
#include <wick/remote.hpp>

#include "console.hpp"

// The variables are this command's flags, and ask for no profile of the command itself.
const bool wick_ignores_environment = true;

namespace wick::cli {
namespace {

// libcurl and its TLS take longer to load than most commands take to run.
const remote::Entries& load_remote(const char* flag) {
    Dl_info core{};
    dladdr(reinterpret_cast<void*>(&parse_every), &core);
    const auto path = std::filesystem::path(core.dli_fname).replace_filename("libwick_remote.so.0");
    void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    const void* const entries = library != nullptr ? dlsym(library, "wick_remote_entries") : nullptr;
    if (entries != nullptr) return *static_cast<const remote::Entries*>(entries);
    throw Error(std::string(flag) + " needs wick built with libcurl: " + dlerror());
}

// The program inherits this process's environment, and can read in /proc what that was at the start.
void withhold(std::initializer_list<const char*> variables) {
    for (const char* variable : variables) {
        if (char* const value = std::getenv(variable)) explicit_bzero(value, std::strlen(value));
        unsetenv(variable);
    }
}

// A variable may be meant for a whole machine, but a flag that would do nothing is a mistake.
void check_needs(const FeedRequest& request) {
    const auto check = [](bool is_idle, const char* variable, const char* complaint) {
        if (is_idle && std::getenv(variable) == nullptr) throw Error(complaint);
    };
    const bool rotates = !request.rotate.empty(), pushes = !request.push.empty();
    check(request.keep && !rotates, "WICK_KEEP", "--keep needs --rotate");
    check(request.every && !rotates && !pushes, "WICK_EVERY", "--every needs --rotate or --push");
    check(!request.service.empty() && !pushes, "WICK_PUSH_SERVICE", "--service needs --push");
    check(!request.labels.empty() && !pushes, "WICK_PUSH_LABELS", "--push-labels needs --push");
    check(!request.tenant.empty() && !pushes, "WICK_PUSH_TENANT", "--tenant needs --push");
}

}  // namespace

void add_feed_flags(CLI::App& command, FeedRequest& request) {
    const auto describe = [](CLI::Option* option, const char* type, const char* variable) {
        return option->type_name(type)->envname(variable)->group("Continuous profiling");
    };
    const auto text = [&](const char* flag, const char* type, const char* variable, std::string& field,
                          const char* help) { return describe(command.add_option(flag, field, help), type, variable); };
    const auto parsed = [&](const char* flag, const char* type, const char* variable, auto& field, auto parse,
                            const char* help) {
        const auto set = [flag, &field, parse](const std::string& value) { field = parse(flag, value); };
        describe(command.add_option_function<std::string>(flag, set, help), type, variable);
    };
    text("--rotate", "FILE", "WICK_ROTATE", request.rotate,
         "Write a file for each interval, with its time in the name");
    parsed("--keep", "N", "WICK_KEEP", request.keep, parse_keep, "Keep the newest N of them (60)");
    parsed("--every", "TIME", "WICK_EVERY", request.every, parse_every, "The interval (60s for files, 15s for --push)");
    text("--push", "URL", "WICK_PUSH", request.push, "Send each interval to Pyroscope");
    text("--service", "NAME", "WICK_PUSH_SERVICE", request.service, "Its name there (the program's)");
    text("--push-labels", "KEY=VALUE,...", "WICK_PUSH_LABELS", request.labels, "Its labels there")->join(',');
    text("--tenant", "ID", "WICK_PUSH_TENANT", request.tenant, "Its tenant there");
    text("--serve", "[IP:]PORT", "WICK_SERVE", request.serve, "Serve the viewer and /debug/pprof/profile");
}

std::vector<Feed> feeds_for(const FeedRequest& request, const Drawing& drawing) {
    check_needs(request);
    std::vector<Feed> feeds;
    if (!request.rotate.empty()) {
        Rotation rotation{.path = request.rotate, .drawing = drawing};
        rotation.every = request.every.value_or(rotation.every);
        rotation.keep = request.keep.value_or(rotation.keep);
        feeds.push_back(rotate(rotation));
    }
    if (!request.push.empty()) {
        const remote::Entries& library = load_remote("--push");
        remote::Push push{.url = request.push, .service = request.service, .tenant = request.tenant};
        push.labels = library.parse_labels("--push-labels", request.labels);
        push.every = request.every.value_or(push.every);
        feeds.push_back(library.push(push));
        withhold({"WICK_PUSH_USER", "WICK_PUSH_PASSWORD", "WICK_PUSH_PASSWORD_FILE", "WICK_PUSH_TOKEN",
                  "WICK_PUSH_TOKEN_FILE"});
    }
    if (!request.serve.empty()) {
        const auto announce = [](const std::string& url) { report("serving " + url); };
        feeds.push_back(
            load_remote("--serve").serve({.address = request.serve, .drawing = drawing, .listening = announce}));
        withhold({"WICK_SERVE_TOKEN", "WICK_SERVE_TOKEN_FILE"});
    }
    // A program that links wick would otherwise send the same time again.
    withhold({"WICK_ROTATE", "WICK_PUSH", "WICK_SERVE"});
    return feeds;
}

}  // namespace wick::cli
