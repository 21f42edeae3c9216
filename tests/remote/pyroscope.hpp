// A stand-in for Pyroscope's /ingest on loopback. It refuses what the real server refuses, with its default limits.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <wick/recording.hpp>

namespace wick::test {

class Pyroscope {
public:
    static constexpr int hang = 0;  // In place of a status: no answer at all.

    // v2.1 answers 422 for every failure after the request is read. v2.5 has 429 and 503 too.
    enum class Version { v2_1, v2_5 };
    enum class Failure { rate_limit, ingester_unavailable, segment_writer_unavailable, validation };

    struct Settings {
        Version version = Version::v2_5;
        std::vector<Failure> first_failures = {};  // Injected into the first requests, one each.
        std::string prefix = {}, authorization = {}, tenant = {};
        std::vector<int> first_statuses = {};  // Given before any request is looked at. The last goes on if `for_ever`.
        bool for_ever = false;
        std::filesystem::path certificate = {}, key = {};
    };

    struct Accepted {
        std::string service;
        std::map<std::string, std::string> labels;
        std::string body;
    };

    struct Log {
        std::vector<std::chrono::steady_clock::time_point> requests;
        std::vector<Accepted> accepted;
        std::vector<std::string> refusals;  // Also the duplicates, which get 200 but are in no query result.
    };

    explicit Pyroscope(const Settings& settings);
    Pyroscope(const Pyroscope&) = delete;
    Pyroscope& operator=(const Pyroscope&) = delete;
    ~Pyroscope();

    [[nodiscard]] std::string url() const;
    [[nodiscard]] Log log() const;
    [[nodiscard]] Recording received() const;

private:
    struct Inner;
    std::unique_ptr<Inner> inner_;
};

}  // namespace wick::test
