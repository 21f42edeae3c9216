// The ways in that need no call: environment variables, and `dlsym`.
#include <wick/background.hpp>
#include <wick/remote.hpp>

const wick::remote::Entries wick_remote_entries{wick::remote::push, wick::remote::parse_labels, wick::remote::serve};

namespace wick::remote {
namespace {

Feed push_in_environment(const std::string& url) {
    Push settings{.url = url,
                  .service = setting("WICK_PUSH_SERVICE").value_or(""),
                  .labels = parse_labels("WICK_PUSH_LABELS", setting("WICK_PUSH_LABELS").value_or("")),
                  .tenant = setting("WICK_PUSH_TENANT").value_or("")};
    if (const auto every = setting("WICK_EVERY")) settings.every = parse_every("WICK_EVERY", *every);
    return push(settings);
}

Feed serve_in_environment(const std::string& address) {
    return serve({.address = address, .listening = [](const std::string& url) { notify("serving " + url); }});
}

[[gnu::constructor]] void load() {
    Continuous::start_from_environment("WICK_PUSH", push_in_environment);
    Continuous::start_from_environment("WICK_SERVE", serve_in_environment);
}

}  // namespace
}  // namespace wick::remote
