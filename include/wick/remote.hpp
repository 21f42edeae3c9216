#pragma once

// Continuous profiles over the network. Link `wick::remote`.

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include <wick/continuous.hpp>
#include <wick/drawing.hpp>
#include <wick/export.hpp>

namespace wick::remote {

/// Keys and their values.
using Labels = std::map<std::string, std::string>;

/// Where to push. Secrets come from files, which are read for each upload. If neither file is given, they come from
/// `WICK_PUSH_PASSWORD` or `WICK_PUSH_TOKEN`, or from the file that the same name with `_FILE` gives.
struct Push {
    std::string url;           ///< Pyroscope's base, such as `https://profiles.example.com`, with no credentials.
    std::string service = {};  ///< Letters, digits and `_ . - /`. By default `Options::name`, or the program's name.
    Labels labels = {};        ///< Up to 20. A key has letters, digits, `_` and `.`; a value has no `,`, `{` or `}`.
    std::string tenant = {};   ///< Sent as `X-Scope-OrgID`.
    std::chrono::nanoseconds every = std::chrono::seconds(15);  ///< The time in each upload.

    std::string user = {};                     ///< For Basic credentials. By default `WICK_PUSH_USER`.
    std::filesystem::path password_file = {};  ///< The user's password.
    std::filesystem::path token_file = {};     ///< A Bearer token, in place of a user.
    std::filesystem::path ca_file = {};        ///< Trusted in place of the system's. By default `WICK_PUSH_CA_FILE`.
};

/// The feed that sends each piece to Grafana Pyroscope. Throws `Error` for a bad value; the server is not asked yet.
WICK_API Feed push(const Push& settings);

/// "KEY=VALUE,KEY=VALUE". The `Error` for anything else calls it `option`.
WICK_API Labels parse_labels(std::string_view option, std::string_view text);

/// Where to listen.
struct Serve {
    /// `PORT`, which is on loopback, `IP:PORT` or `[IP]:PORT`. With port 0 the kernel picks one.
    std::string address;

    /// What clients must show, and what any address but loopback needs. By default it is `WICK_SERVE_TOKEN`, or in
    /// `WICK_SERVE_TOKEN_FILE`. It is read once.
    std::filesystem::path token_file = {};

    Drawing drawing = {};                                        ///< For the viewer.
    std::function<void(const std::string& url)> listening = {};  ///< Told the viewer's URL as the profile starts.
};

/// The feed that serves `/debug/pprof/profile?seconds=N`, and the viewer for the last five minutes at `/`. Both hold
/// the process and all that it forks. Throws `Error` for a bad value, as the start does for a port that is taken.
WICK_API Feed serve(const Serve& settings);

/// This library's functions, for a program that loads it on demand.
struct Entries {
    decltype(&remote::push) push;                  ///< See `remote::push`.
    decltype(&remote::parse_labels) parse_labels;  ///< See `remote::parse_labels`.
    decltype(&remote::serve) serve;                ///< See `remote::serve`.
};

}  // namespace wick::remote

/// What to ask `dlsym` for.
extern "C" WICK_API const wick::remote::Entries wick_remote_entries;
