#include "scope/listener.hpp"

#include <poll.h>

#include <cstring>

#include <wick/error.hpp>

#include "os/own_thread.hpp"

namespace wick::scope {

using namespace sampler::wire;

Listener::Listener(Invitation invitation, Receiver& receiver)
    : invitation_(std::move(invitation)), receiver_(receiver) {
    int error = os::start_own_thread(thread_, [](void* self) { static_cast<Listener*>(self)->serve(); }, this);
    if (error == 0) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return error_ >= 0; });
        error = error_;
        if (error != 0) os::join_own_thread(thread_);
    }
    if (error != 0) throw Error(std::string("cannot listen for the program's samples: ") + std::strerror(error));
}

Listener::~Listener() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    ring();
    os::join_own_thread(thread_);
}

// The thread shares no descriptor with its callers, so they wake it by connecting.
void Listener::ring() {
    os::run_aside([&] {
        const os::Descriptor bell(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
        sockaddr_un address;
        const socklen_t size = invitation_.fill(address);
        std::ignore = connect(bell.get(), reinterpret_cast<sockaddr*>(&address), size);
    });
}

std::size_t Listener::catch_up() {
    std::unique_lock lock(mutex_);
    const unsigned ticket = ++asked_;
    lock.unlock();
    ring();
    lock.lock();
    changed_.wait(lock, [&] { return served_ >= ticket; });
    return connected_;
}

void Listener::serve() {
    os::leave_host_descriptors();
    const os::Descriptor door(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    sockaddr_un address;
    const socklen_t size = invitation_.fill(address);
    const bool listens =
        bind(door.get(), reinterpret_cast<sockaddr*>(&address), size) == 0 && listen(door.get(), SOMAXCONN) == 0;
    std::unique_lock lock(mutex_);
    error_ = listens ? 0 : errno;
    changed_.notify_all();

    // The oldest is read first, so that what a process sent before an exec comes before what it sent after.
    std::list<Connection> connections;
    std::vector<pollfd> waiting;
    for (bool can_accept = true; listens && !stopping_;) {
        const unsigned ticket = asked_;
        const bool is_asked = ticket != served_;
        lock.unlock();
        waiting.assign(1, {can_accept ? door.get() : -1, POLLIN, 0});
        for (const Connection& connection : connections) waiting.push_back({connection.socket.get(), POLLIN, 0});
        poll(waiting.data(), waiting.size(), is_asked ? 0 : can_accept ? -1 : 10);

        bool has_newcomer = false;
        while (os::Descriptor accepted{accept4(door.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)}) {
            const pid_t pid = peer_of(accepted.get()).pid;
            connections.push_back({std::move(accepted), {pid}});
            has_newcomer = true;
        }
        can_accept = errno != EMFILE;
        std::size_t index = 0;
        connections.remove_if([&](Connection& connection) {
            return (has_newcomer || waiting[++index].revents != 0) && !read(connection);
        });

        lock.lock();
        connected_ = static_cast<std::size_t>(
            std::ranges::count_if(connections, [](auto& open) { return open.sender.admitted; }));
        if (std::exchange(served_, ticket) != ticket) changed_.notify_all();
    }
}

// False once the connection has ended.
bool Listener::read(Connection& connection) {
    std::array<char, 1 << 16> buffer;
    ssize_t received = 0;
    while ((received = recv(connection.socket.get(), buffer.data(), buffer.size(), 0)) > 0) {
        std::string& unread = connection.unread;
        unread.append(buffer.data(), static_cast<std::size_t>(received));
        for (std::uint32_t size = 0; unread.size() >= sizeof size;) {
            std::memcpy(&size, unread.data(), sizeof size);
            if (size > (connection.sender.admitted ? largest_chunk : largest_greeting)) return false;
            if (unread.size() < sizeof size + size) break;
            if (!receiver_.read_chunk(connection.sender, std::string_view(unread).substr(sizeof size, size)))
                return false;
            unread.erase(0, sizeof size + size);
        }
    }
    return received < 0 && errno == EAGAIN;
}

}  // namespace wick::scope
