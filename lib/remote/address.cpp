#include "address.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netdb.h>
#include <strings.h>

#include <array>
#include <charconv>
#include <cstring>

#include <wick/error.hpp>

namespace wick::remote {
namespace {

struct HostAndPort {
    std::string host, port;
};

HostAndPort split(std::string_view text) {
    const std::size_t colon = text.ends_with(']') ? text.npos : text.rfind(':');
    std::string_view host = text.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    return {std::string(host), std::string(colon != text.npos ? text.substr(colon + 1) : "")};
}

bool is_localhost(const std::string& host) { return strcasecmp(host.c_str(), "localhost") == 0; }

}  // namespace

Address::Address(const std::string& text) {
    auto [host, port] = split(text.find(':') != text.npos ? text : ':' + text);
    if (host.empty() || is_localhost(host)) host = "127.0.0.1";
    std::uint16_t number = 0;
    const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), number);
    const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (error != std::errc{} || *end != '\0' || getaddrinfo(host.c_str(), port.c_str(), &hints, &found) != 0) {
        throw Error(fmt::format("the address to serve must be PORT, IP:PORT or [IP]:PORT, not '{}'", text));
    }
    size = found->ai_addrlen;
    std::memcpy(&storage, found->ai_addr, size);
    freeaddrinfo(found);
}

bool Address::is_loopback() const { return is_loopback_name(text()); }

std::string Address::text() const {
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{};
    getnameinfo(reinterpret_cast<const sockaddr*>(&storage), size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
    return storage.ss_family == AF_INET6 ? fmt::format("[{}]:{}", host.data(), port.data())
                                         : fmt::format("{}:{}", host.data(), port.data());
}

bool is_loopback_name(std::string_view host) {
    const std::string name = split(host).host;
    if (in_addr ip{}; inet_pton(AF_INET, name.c_str(), &ip) == 1) return ntohl(ip.s_addr) >> 24 == IN_LOOPBACKNET;
    if (in6_addr ip{}; inet_pton(AF_INET6, name.c_str(), &ip) == 1) return IN6_IS_ADDR_LOOPBACK(&ip);
    return is_localhost(name);
}

}  // namespace wick::remote
