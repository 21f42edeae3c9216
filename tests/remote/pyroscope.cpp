#include "pyroscope.hpp"

#include <httplib.h>
#include <zlib.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <cstdint>
#include <iomanip>
#include <mutex>
#include <protozero/pbf_reader.hpp>
#include <regex>
#include <set>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <utility>

#include <wick/read.hpp>

namespace wick::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;
using std::chrono::system_clock;

constexpr double burst = 2 << 20, bytes_a_second = 4 << 20;

struct Refusal {
    int status;
    std::string cause;
};

void require(bool holds, int status, const std::string& cause) {
    if (!holds) throw Refusal{status, cause};
}

// An error from the distributor, with its Connect code in the message.
Refusal make_push_refusal(Pyroscope::Version version, const std::string& code, const std::string& cause) {
    int status = 422;
    if (version == Pyroscope::Version::v2_5 && code == "resource_exhausted") status = 429;
    if (version == Pyroscope::Version::v2_5 && code == "unavailable") status = 503;
    return {status, "pushing IngestInput-pprof failed push series with index 0 and id  failed: " + code + ": " + cause};
}

Refusal make_push_refusal(Pyroscope::Version version, Pyroscope::Failure failure) {
    using enum Pyroscope::Failure;
    if (failure == rate_limit)
        return make_push_refusal(version, "resource_exhausted", "push rate limit (4.0 MiB) exceeded");
    if (failure == ingester_unavailable) return make_push_refusal(version, "unavailable", "connection refused");
    if (failure == segment_writer_unavailable) {
        return make_push_refusal(version, "unknown", "rpc error: code = Unavailable desc = service is unavailable");
    }
    // The message quotes the user's labels.
    return make_push_refusal(version, "invalid_argument",
                             "invalid labels '{status=unavailable: resource_exhausted: }'");
}

std::string format_error_body(const Refusal& refusal) {
    const std::map<int, std::string> codes{{400, "invalid_argument"},
                                           {401, "unauthenticated"},
                                           {404, "unimplemented"},
                                           {429, "resource_exhausted"},
                                           {503, "unavailable"}};
    std::ostringstream body;
    body << R"({"code":")" << (codes.contains(refusal.status) ? codes.at(refusal.status) : "unknown")
         << R"(","message":)" << std::quoted(refusal.cause) << "}\n";
    return body.str();
}

void validate(bool is_valid, const std::string& cause) {
    if (!is_valid) throw make_push_refusal(Pyroscope::Version::v2_5, "invalid_argument", cause);
}

std::string gunzipped(std::string packed) {
    std::string plain(4 << 20, '\0');
    z_stream stream{.next_in = reinterpret_cast<Bytef*>(packed.data()),
                    .avail_in = static_cast<uInt>(packed.size()),
                    .next_out = reinterpret_cast<Bytef*>(plain.data()),
                    .avail_out = static_cast<uInt>(plain.size())};
    inflateInit2(&stream, 16 + MAX_WBITS);
    const int result = inflate(&stream, Z_FINISH);
    plain.resize(stream.total_out);
    inflateEnd(&stream);
    require(result == Z_STREAM_END, 422, "not gzip, or over 4 MiB");
    return plain;
}

Pyroscope::Accepted parse_name(const std::string& name) {
    std::smatch parts;
    require(std::regex_match(name, parts, std::regex(R"(([\w./-]+)\{([^}]*)\})")), 400, "bad name " + name);
    Pyroscope::Accepted series{parts[1]};
    std::istringstream labels(parts[2]);
    for (std::string label; std::getline(labels, label, ',');) {
        require(std::regex_match(label, parts, std::regex(R"(([\w.]+)=(.+))")), 400, "bad label " + label);
        series.labels[parts[1]] = parts[2];
    }
    return series;
}

// Each set of labels becomes a series, which also has the `others`.
void check_sample(protozero::pbf_reader sample, const std::vector<std::string>& strings, std::size_t others) {
    static const std::regex valid_key(R"((?!__)[A-Za-z_][\w.]{0,1023})");
    std::set<std::string> keys;
    while (sample.next()) {
        if (sample.tag() == 1) {
            require(sample.get_packed_uint64().size() <= 1000, 422, "a stack would lose its innermost frames");
        } else if (sample.tag() == 3) {
            protozero::pbf_reader label = sample.get_message();
            const std::string& key = strings.at(label.next(1) ? label.get_uint64() : 0);
            validate(std::regex_match(key, valid_key) && keys.insert(key).second, "invalid label name " + key);
            require(label.next(2), 422, "a label that is no string would be dropped");
            validate(strings.at(label.get_uint64()).size() <= 2048, "label value too long");
        } else {
            sample.skip();
        }
    }
    validate(keys.size() + others <= 30, "too many labels");
}

// Gives the profile's own time, or 0.
std::int64_t check_profile(const std::string& plain, std::size_t labels_in_name) {
    constexpr std::size_t labels_from_server = 4;
    std::vector<std::string> strings;
    for (protozero::pbf_reader profile(plain); profile.next(6);) strings.push_back(profile.get_string());
    std::size_t samples = 0;
    for (protozero::pbf_reader profile(plain); profile.next(2); ++samples) {
        check_sample(profile.get_message(), strings, labels_in_name + labels_from_server);
    }
    validate(samples <= 16'000, "too many samples");
    protozero::pbf_reader profile(plain);
    return profile.next(9) ? profile.get_int64() : 0;
}

}  // namespace

struct Pyroscope::Inner {
    Settings settings;
    std::unique_ptr<httplib::Server> server;
    int port = 0;
    std::thread thread;

    std::mutex mutex;
    std::condition_variable changed;
    bool ending = false;
    Log log;
    std::set<std::pair<std::string, std::int64_t>> stored_milliseconds;  // With the `name` parameter.
    double allowance = burst;
    steady_clock::time_point last_spent;

    void answer(const httplib::Request& request, httplib::Response& response) {
        std::unique_lock lock(mutex);
        const std::size_t number = log.requests.size();
        log.requests.push_back(steady_clock::now());
        const std::vector<int>& script = settings.first_statuses;
        if (number < script.size() || settings.for_ever) {
            response.status = script[std::min(number, script.size() - 1)];
            response.set_header("Location", "/elsewhere");
            response.set_content("as scripted " + request.get_header_value("Authorization"), "text/plain");
            if (response.status == hang) changed.wait(lock, [&] { return ending; });
            return;
        }
        try {
            if (number < settings.first_failures.size())
                throw make_push_refusal(settings.version, settings.first_failures[number]);
            log.accepted.push_back(accept(request));
        } catch (const Refusal& refusal) {
            response.status = refusal.status;
            if (refusal.status != 200) response.set_content(format_error_body(refusal), "application/json");
            log.refusals.push_back(refusal.cause);
        }
    }

    Accepted accept(const httplib::Request& request) {
        require(request.path == settings.prefix + "/ingest", 404, "no such path " + request.path);
        require(request.get_header_value("Authorization") == settings.authorization, 401, "wrong credentials");
        require(request.get_header_value("X-Scope-OrgID") == settings.tenant, 401, "wrong tenant");
        require(request.get_param_value("format") == "pprof", 422, "it would be read as folded text");
        require(request.has_param("from") && request.has_param("until"), 400, "no times");
        Accepted accepted = parse_name(request.get_param_value("name"));

        const std::string plain = gunzipped(accepted.body = request.body);
        const std::int64_t own_time = check_profile(plain, accepted.labels.size());
        const system_clock::time_point time(own_time != 0
                                                ? std::chrono::nanoseconds(own_time)
                                                : std::chrono::seconds(stoll(request.get_param_value("from"))));
        validate(time > system_clock::now() - 1h && time < system_clock::now() + 10min, "outside of ingestion window");

        const std::chrono::duration<double> idle = log.requests.back() - std::exchange(last_spent, log.requests.back());
        allowance = std::min(burst, allowance + idle.count() * bytes_a_second);
        const auto size = static_cast<double>(plain.size());
        validate(size <= burst || settings.version == Version::v2_1, "push burst size limit (2.0 MiB) exceeded");
        if (size > allowance) throw make_push_refusal(settings.version, Failure::rate_limit);
        allowance -= size;

        require(stored_milliseconds.emplace(request.get_param_value("name"), time.time_since_epoch() / 1ms).second, 200,
                "a query would skip it as a duplicate of the same millisecond");
        return accepted;
    }
};

Pyroscope::Pyroscope(const Settings& settings) : inner_(std::make_unique<Inner>()) {
    Inner& mock = *inner_;
    mock.settings = settings;
    mock.server = settings.key.empty()
                      ? std::make_unique<httplib::Server>()
                      : std::make_unique<httplib::SSLServer>(settings.certificate.c_str(), settings.key.c_str());
    // The library has had it ignored, which the programs under test would inherit.
    std::signal(SIGPIPE, [](int) {});
    mock.server->set_keep_alive_timeout(1).set_keep_alive_max_count(1000);
    mock.server->Post(
        ".*", [&](const httplib::Request& request, httplib::Response& response) { mock.answer(request, response); });
    mock.port = mock.server->bind_to_any_port("127.0.0.1");
    if (mock.port <= 0) throw std::runtime_error("the mock cannot listen");
    mock.thread = std::thread([&] { mock.server->listen_after_bind(); });
    while (!mock.server->is_running()) std::this_thread::sleep_for(1ms);
}

Pyroscope::~Pyroscope() {
    std::unique_lock lock(inner_->mutex);
    inner_->ending = true;
    inner_->changed.notify_all();
    lock.unlock();
    inner_->server->stop();
    inner_->thread.join();
}

std::string Pyroscope::url() const {
    return (inner_->settings.key.empty() ? "http" : "https") + ("://127.0.0.1:" + std::to_string(inner_->port)) +
           inner_->settings.prefix;
}

Pyroscope::Log Pyroscope::log() const {
    const std::lock_guard lock(inner_->mutex);
    return inner_->log;
}

Recording Pyroscope::received() const {
    std::vector<Recording> parts;
    for (const Accepted& accepted : log().accepted) {
        std::istringstream in(accepted.body);
        parts.push_back(read(in).recording);
    }
    return merge(parts);
}

}  // namespace wick::test
