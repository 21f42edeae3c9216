#include "sampler/wire.hpp"

#include <array>
#include <cstddef>
#include <cstdio>

namespace wick::sampler::wire {

std::string Invitation::text() const {
    std::string text = WICK_VERSION " " + socket + " " + token;
    for (const long number : {long{uid}, long{pid}, long{request.rate}, static_cast<long>(request.clock)}) {
        text += " " + std::to_string(number);
    }
    for (const std::string& metric : request.metrics) text += " " + metric;
    return text;
}

std::optional<Invitation> Invitation::parse(const char* text) {
    Invitation invitation;
    std::array<std::array<char, 64>, 4> words{};
    int on_wall_clock = 0;
    const int count = std::sscanf(text, WICK_VERSION " %63s %63s %u %d %d %d %63s %63s", words[0].data(),
                                  words[1].data(), &invitation.uid, &invitation.pid, &invitation.request.rate,
                                  &on_wall_clock, words[2].data(), words[3].data());
    if (count < 7 || invitation.request.rate < 1) return {};
    invitation.socket = words[0].data();
    invitation.token = words[1].data();
    invitation.request.clock = on_wall_clock != 0 ? Clock::wall : Clock::cpu;
    invitation.request.metrics = {words[2].data()};
    if (count == 8) invitation.request.metrics.emplace_back(words[3].data());
    invitation.request.streamed = true;
    return invitation;
}

socklen_t Invitation::fill(sockaddr_un& address) const {
    address = {.sun_family = AF_UNIX};
    const std::size_t size = socket.copy(address.sun_path + 1, sizeof address.sun_path - 1);
    return static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + size);
}

ucred peer_of(int socket) {
    ucred peer{.pid = -1, .uid = static_cast<uid_t>(-1)};
    socklen_t size = sizeof peer;
    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    return peer;
}

}  // namespace wick::sampler::wire
