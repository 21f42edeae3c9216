// Only Beast's parser and serializer are used. Their static objects are trivially destructible, which Asio's I/O
// objects are not, so a request can still be served while exit handlers run.
#include "connection.hpp"

#include <curl/curl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/serializer.hpp>
#include <boost/beast/http/string_body.hpp>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <exception>
#include <memory>
#include <new>
#include <string_view>
#include <tuple>
#include <utility>

namespace wick::remote {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using namespace std::chrono_literals;
using boost::beast::error_code;
using std::chrono::steady_clock;

using RequestParser = http::request_parser<http::empty_body>;
using IoBuffer = std::array<char, 16 << 10>;

constexpr std::uint32_t max_header_size = 32 << 10;
constexpr auto request_timeout = 5s, reply_timeout = 60s;

// Beast initializes its field names and its error category on first use. A fork at that moment would leave their guard
// variables locked in the child.
[[gnu::constructor]] void initialize_beast_statics() {
    std::ignore = http::to_string(http::field::host);
    std::ignore = error_code(http::error::need_more);
}

// Returns false if `deadline` passes first.
bool wait_for_event(int socket, short event, steady_clock::time_point deadline) {
    for (pollfd entry{socket, event, 0};;) {
        const auto timeout_ms = ceil<std::chrono::milliseconds>(deadline - steady_clock::now()).count();
        const int ready_count = timeout_ms > 0 ? poll(&entry, 1, static_cast<int>(timeout_ms)) : 0;
        if (ready_count >= 0 || errno != EINTR) return ready_count == 1;
    }
}

// No endpoint takes a request body, so none is read.
error_code read_header(int socket, RequestParser& parser) {
    parser.header_limit(max_header_size);
    parser.skip(true);
    const auto deadline = steady_clock::now() + request_timeout;
    std::string unparsed;
    IoBuffer buffer{};
    while (!parser.is_header_done()) {
        const ssize_t size =
            wait_for_event(socket, POLLIN, deadline) ? recv(socket, buffer.data(), buffer.size(), MSG_DONTWAIT) : -1;
        if (size <= 0) return http::error::partial_message;
        unparsed.append(buffer.data(), static_cast<std::size_t>(size));
        error_code error;
        unparsed.erase(0, parser.put(asio::const_buffer(unparsed.data(), unparsed.size()), error));
        if (error && error != http::error::need_more) return error;
    }
    return {};
}

std::string decode_percent_escapes(const std::string& text) {
    int size = 0;
    const std::unique_ptr<char, decltype(&curl_free)> decoded(
        curl_easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), &size), curl_free);
    if (!decoded) throw std::bad_alloc();
    return {decoded.get(), static_cast<std::size_t>(size)};
}

// Returns the text before the first `separator`, and removes both from `text`.
std::string_view pop_token(std::string_view& text, char separator) {
    const std::string_view token = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(token.size() + 1, text.size()));
    return token;
}

Request make_request(const http::request_header<>& header, int socket) {
    std::string_view target(header.target().data(), header.target().size());
    target = target.substr(0, target.find('#'));
    Request request{.method = std::string(header.method_string()),
                    .path = decode_percent_escapes(std::string(pop_token(target, '?'))),
                    .host = std::string(header[http::field::host]),
                    .authorization = std::string(header[http::field::authorization]),
                    .query = {},
                    .socket = socket};
    while (!target.empty()) {
        std::string_view parameter = pop_token(target, '&');
        const std::string key(pop_token(parameter, '='));
        request.query.emplace(decode_percent_escapes(key), decode_percent_escapes(std::string(parameter)));
    }
    return request;
}

void write_reply(int socket, Reply reply, bool omit_body) {
    http::response<http::string_body> response;
    response.result(static_cast<unsigned>(reply.status));
    for (const auto& [name, value] : reply.headers) response.set(name, value);
    response.set(http::field::content_type, reply.type);
    response.set(http::field::cache_control, "no-store");
    response.set("X-Content-Type-Options", "nosniff");
    response.keep_alive(false);
    response.content_length(reply.body.size());
    if (!omit_body) response.body() = std::move(reply.body);

    const auto deadline = steady_clock::now() + reply_timeout;
    http::response_serializer<http::string_body> serializer(response);
    IoBuffer buffer{};
    while (!serializer.is_done()) {
        std::size_t size = 0;
        error_code error;
        serializer.next(
            error, [&](error_code&, const auto& buffers) { size = asio::buffer_copy(asio::buffer(buffer), buffers); });
        if (error || !wait_for_event(socket, POLLOUT, deadline)) return;
        const ssize_t sent_size = send(socket, buffer.data(), size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent_size <= 0) return;
        serializer.consume(static_cast<std::size_t>(sent_size));
    }
}

}  // namespace

void serve_connection(int socket, const std::function<Reply(const Request&)>& handler) noexcept {
    try {
        RequestParser parser;
        if (const error_code error = read_header(socket, parser)) {
            const int status = error == http::error::header_limit ? 431 : 400;
            if (parser.got_some()) write_reply(socket, {status, "invalid request: " + error.message() + "\n"}, false);
            return;
        }
        Reply reply;
        try {
            reply = handler(make_request(parser.get(), socket));
        } catch (const std::exception& failure) {
            reply = {500, std::string(failure.what()) + "\n"};
        }
        write_reply(socket, std::move(reply), parser.get().method() == http::verb::head);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the client sees its connection close.
    }
}

std::string format_basic_credentials(const std::string& user, const std::string& password) {
    namespace iterators = boost::archive::iterators;
    using Base64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
    const std::string credentials = user + ':' + password;
    std::string encoded(Base64(credentials.data()), Base64(credentials.data() + credentials.size()));
    encoded.resize((encoded.size() + 3) / 4 * 4, '=');
    return "Basic " + encoded;
}

}  // namespace wick::remote
