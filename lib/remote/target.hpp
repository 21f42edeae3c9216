// A Pyroscope server, and all that a request to it needs, checked. The environment is read once, here, since the host
// may be changing it later.
#pragma once

#include <string>

#include <wick/remote.hpp>

#include "secret.hpp"

namespace wick::remote {

struct Target {
    // Throws `Error`.
    explicit Target(const Push& settings);

    // The URL for a program's profiles, which lacks only their times.
    [[nodiscard]] std::string ingest_url(const std::string& program) const;

    std::string base;  // It holds no secret.
    std::string service, labels, tenant;
    std::string user;
    Secret password, token;
    std::string ca_file, proxy, no_proxy;
    std::size_t spare_labels;  // For each sample's own.
};

}  // namespace wick::remote
