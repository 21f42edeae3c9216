// Addresses to listen on, as users type them.
#pragma once

#include <sys/socket.h>

#include <string>
#include <string_view>

namespace wick::remote {

struct Address {
    // `PORT`, `IP:PORT`, `[IP]:PORT` or `localhost:PORT`. It asks no name server. Throws `Error`.
    explicit Address(const std::string& text);

    [[nodiscard]] bool is_loopback() const;
    [[nodiscard]] std::string text() const;

    [[nodiscard]] sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }

    sockaddr_storage storage{};
    socklen_t size = 0;
};

// Whether a URL's host, with or without a port, can stand for nothing but this machine's loopback.
bool is_loopback_name(std::string_view host);

}  // namespace wick::remote
