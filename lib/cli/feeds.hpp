// `wick run`'s continuous outputs: --rotate, --push and --serve.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <wick/continuous.hpp>

#include "commands.hpp"

namespace wick::cli {

struct FeedRequest {
    std::string rotate, push, serve;
    std::optional<std::chrono::nanoseconds> every;
    std::optional<std::size_t> keep;
    std::string service, tenant, labels;
};

void add_feed_flags(CLI::App& command, FeedRequest& request);

// Loads wick's network library if the request needs it. Throws `Error`.
std::vector<Feed> feeds_for(const FeedRequest& request, const Drawing& drawing);

}  // namespace wick::cli
