// Who may ask the server for what, and which process of a family has the port.
#include <fmt/format.h>
#include <poll.h>

#include <atomic>
#include <charconv>
#include <memory>
#include <optional>
#include <sstream>

#include <wick/error.hpp>
#include <wick/pprof.hpp>
#include <wick/remote.hpp>

#include "connection.hpp"
#include "history.hpp"
#include "port.hpp"
#include "secret.hpp"

namespace wick::remote {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr std::chrono::milliseconds tick = 1s;
constexpr auto wait_for_stragglers = 2s;
constexpr int most_at_once = 4;
// Of the 30 that Pyroscope allows. The scraper adds its own.
constexpr std::size_t most_labels = 12;

// It takes as long wherever they differ.
bool matches(std::string_view given, std::string_view secret) {
    volatile unsigned difference = given.size() != secret.size() ? 1 : 0;
    for (std::size_t index = 0; index < given.size(); ++index) {
        difference = difference | static_cast<unsigned char>(given[index] ^ secret[index % secret.size()]);
    }
    return difference == 0;
}

// False if the client has gone, or the port is closing.
bool stays_until(int socket, steady_clock::time_point time) {
    pollfd end{socket, POLLRDHUP, 0};
    for (auto now = steady_clock::now(); now < time; now = steady_clock::now()) {
        if (poll(&end, 1, static_cast<int>(ceil<std::chrono::milliseconds>(time - now).count())) > 0) return false;
    }
    return true;
}

std::optional<std::chrono::seconds> seconds_in(const Request& request, std::chrono::seconds by_default) {
    const auto given = request.query.find("seconds");
    if (given == request.query.end()) return by_default;
    const std::string& text = given->second;
    int seconds = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
    const bool is_valid = end == text.data() + text.size() && seconds >= 1 && seconds <= History::length.count();
    return is_valid ? std::optional(std::chrono::seconds(seconds)) : std::nullopt;
}

// Go's pprof shows the text of an error that has this header.
Reply refusal(int status, const std::string& cause) {
    return {.status = status, .body = cause + "\n", .headers = {{"X-Go-Pprof", "1"}}};
}

// What a process shares with all that it forks. The turns that a child inherits as taken are put back.
class Site {
public:
    Site(const Serve& settings, const Address& address, std::string token)
        : drawing_(settings.drawing), on_loopback_(address.is_loopback()), token_(std::move(token)) {}

    History history;

    void serve(int socket) {
        serve_connection(socket, [this](const Request& request) { return answer(request); });
    }
    void forget_requests() { at_once_ = 0; }

private:
    Reply answer(const Request& request) {
        // A web page can point a name of its own at loopback, and would then be allowed to read the replies.
        if (on_loopback_ && !is_loopback_name(request.host)) return refusal(403, "the Host must be localhost");
        if (!token_.empty() && !matches(request.authorization, "Bearer " + token_) &&
            !matches(request.authorization, format_basic_credentials("wick", token_))) {
            Reply reply = refusal(401, "give the token as Bearer, or as the password of the user wick");
            reply.headers.emplace("WWW-Authenticate", "Basic realm=\"wick\"");
            return reply;
        }
        const bool is_viewer = request.path == "/";
        if (!is_viewer && request.path != "/debug/pprof/profile") {
            return refusal(404, "wick serves / and /debug/pprof/profile");
        }
        if (request.method != "GET") return {.status = 405, .body = "use GET\n", .headers = {{"Allow", "GET"}}};
        const auto seconds = seconds_in(request, is_viewer ? History::length : 30s);
        if (!seconds) return refusal(400, "seconds must be a whole number from 1 to 300");
        const std::string prune = request.query.contains("prune") ? request.query.at("prune") : "1";
        if (prune != "0" && prune != "1") return refusal(400, "prune must be 0 or 1");

        const auto end_turn = [](std::atomic<int>* count) { --*count; };
        const std::unique_ptr<std::atomic<int>, decltype(end_turn)> turn(&at_once_);
        if (++at_once_ > most_at_once) return refusal(429, "4 requests are being served already");
        return is_viewer ? viewer(*seconds) : profile(request.socket, *seconds, prune == "1");
    }

    [[nodiscard]] Reply viewer(std::chrono::seconds seconds) const {
        const auto now = steady_clock::now();
        const History::Stretch stretch = history.between(now - seconds, now + tick);
        if (stretch.pieces.empty()) {
            return {.status = 503, .body = "nothing is recorded yet\n", .headers = {{"Refresh", "1"}}};
        }
        std::ostringstream page;
        merge(stretch.pieces).write(page, Format::html, drawing_);
        return {200, std::move(page).str(), "text/html; charset=utf-8"};
    }

    // The whole ticks that are nearest to the time asked for. A process that exits meanwhile gives what there is.
    [[nodiscard]] Reply profile(int socket, std::chrono::seconds seconds, bool is_pruned) const {
        const auto from = steady_clock::now() + tick / 2, to = from + seconds;
        bool waits = stays_until(socket, to - tick);
        while (waits && !history.is_past(to - tick)) {
            waits = steady_clock::now() < to + wait_for_stragglers && stays_until(socket, steady_clock::now() + 50ms);
        }
        const History::Stretch stretch = history.between(from, to);
        if (!stretch.whole) return refusal(507, "that is more than the 64 MiB of history hold: ask for fewer seconds");
        if (stretch.pieces.empty()) return refusal(503, "nothing was recorded: the program is ending or stalled");
        // A scraper forwards the reply as one upload.
        PprofLimits limits{.series_labels = most_labels, .single_body = true};
        if (!is_pruned) limits.samples = limits.size = SIZE_MAX;
        std::vector<PprofBody> bodies = pprof_bodies(merge(stretch.pieces), limits);
        return {200,
                std::move(bodies.front().gzipped),
                "application/octet-stream",
                {{"Content-Disposition", "attachment; filename=\"profile.pb.gz\""}}};
    }

    Drawing drawing_;
    bool on_loopback_;
    std::string token_;
    std::atomic<int> at_once_ = 0;
};

// One process's part. A child takes the port once it is free, as when a daemon's first process has ended.
class Member {
public:
    Member(std::shared_ptr<Site> site, const Address& address) : site_(std::move(site)), address_(address) {
        site_->forget_requests();
    }

    const Address& listen() {
        port_.emplace(address_, [this](int socket) { site_->serve(socket); });
        return address_;
    }

    void receive(const Piece& piece) {
        site_->history.add(piece);
        try {
            if (!port_ && !piece.last) listen();
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): another of the family has it.
        }
    }

private:
    std::shared_ptr<Site> site_;
    Address address_;
    std::optional<Port> port_;
};

}  // namespace

Feed serve(const Serve& settings) {
    settings.drawing.check();
    const Address given(settings.address);
    const std::string token = Secret(settings.token_file, "WICK_SERVE_TOKEN").read();
    if (token.empty() && !given.is_loopback()) {
        throw Error(fmt::format("other machines can reach {}, so it needs WICK_SERVE_TOKEN or WICK_SERVE_TOKEN_FILE",
                                given.text()));
    }
    const auto open = [settings, token, given, address = given, site = std::shared_ptr<Site>()](
                          const std::string&, bool forked) mutable -> Outlet {
        if (!forked) site = std::make_shared<Site>(settings, given, token);
        const auto member = std::make_shared<Member>(site, forked ? address : given);
        if (!forked) address = member->listen();
        if (!forked && settings.listening) settings.listening("http://" + address.text() + "/");
        return [member](const Piece& piece) { member->receive(piece); };
    };
    return {tick, open};
}

}  // namespace wick::remote
