#include "port.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <list>
#include <utility>

#include <wick/error.hpp>

namespace wick::remote {
namespace {

using namespace std::chrono_literals;

// Further ones wait in the kernel's queue.
constexpr std::size_t most_connections = 16;

struct Client {
    int socket = -1;  // Until it is closed.
    std::optional<Background> thread;
};

}  // namespace

Port::Port(Address& address, Handler serve) : serve_(std::move(serve)) {
    std::unique_lock lock(mutex_);
    thread_.emplace([this, &address] { run(address); });
    changed_.wait(lock, [&] { return error_.has_value(); });
    lock.unlock();
    if (*error_ != 0) throw Error(fmt::format("cannot listen on {}: {}", address.text(), std::strerror(*error_)));
}

Port::~Port() {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    changed_.notify_all();
}

// Only a thread of the same descriptor table can wake one that waits on a socket, so this one stays to do that.
void Port::run(Address& address) {
    const int listener = socket(address.storage.ss_family, SOCK_STREAM, 0), on = 1;
    const bool listens = listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
                         bind(listener, address.get(), address.size) == 0 && listen(listener, 64) == 0 &&
                         getsockname(listener, address.get(), &address.size) == 0;
    int error = listens ? 0 : errno;
    std::optional<Background> acceptor;
    try {
        if (listens) acceptor.emplace([&] { accept_all(listener); });
    } catch (const std::exception&) {
        error = EAGAIN;
    }
    std::unique_lock lock(mutex_);
    error_ = error;
    changed_.notify_all();
    changed_.wait(lock, [&] { return closing_ || error != 0; });
    shutdown(listener, SHUT_RDWR);
}

void Port::accept_all(int listener) {
    std::list<Client> clients;
    const auto is_closed = [](const Client& client) { return client.socket < 0; };
    const auto end = [this](Client& client) {
        const std::lock_guard lock(mutex_);
        close(std::exchange(client.socket, -1));
        changed_.notify_all();
    };
    std::unique_lock lock(mutex_);
    for (;;) {
        changed_.wait(lock, [&] {
            clients.remove_if(is_closed);
            return closing_ || clients.size() < most_connections;
        });
        if (closing_) break;
        lock.unlock();
        const int socket = accept(listener, nullptr, nullptr);
        lock.lock();
        try {
            if (socket < 0) throw Error(std::strerror(errno));
            Client& client = clients.emplace_back(socket);
            client.thread.emplace([this, &client, end, socket] {
                serve_(socket);
                end(client);
            });
        } catch (const std::exception&) {
            // The process is short of descriptors, threads or memory for now.
            close(socket);
            clients.remove_if([](const Client& client) { return !client.thread; });
            changed_.wait_for(lock, 100ms, [&] { return closing_; });
        }
    }
    for (const Client& client : clients) shutdown(client.socket, SHUT_RD);
    changed_.wait_for(lock, 1s, [&] { return std::ranges::all_of(clients, is_closed); });
    for (const Client& client : clients) shutdown(client.socket, SHUT_RDWR);
}

}  // namespace wick::remote
