// One HTTP request and its reply on a connected socket, within limits on size and time. It starts no thread and raises
// no SIGPIPE.
#pragma once

#include <functional>
#include <map>
#include <string>

namespace wick::remote {

struct Request {
    std::string method, path, host, authorization;
    std::map<std::string, std::string> query;  // Percent-decoded, like `path`. A repeated key keeps its first value.
    int socket = -1;
};

struct Reply {
    int status = 200;
    std::string body;
    std::string type = "text/plain; charset=utf-8";
    std::map<std::string, std::string> headers = {};
};

// An exception from `handler` becomes a reply with status 500. Thread-safe, and safe while the process exits.
void serve_connection(int socket, const std::function<Reply(const Request&)>& handler) noexcept;

// Returns the value of an Authorization header.
std::string format_basic_credentials(const std::string& user, const std::string& password);

}  // namespace wick::remote
