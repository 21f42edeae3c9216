// How a program under `wick run` reports to it. Both ends are of one build, so none of this is a stable format.
//
// The stream is a series of chunks: a 32-bit size, then a protocol buffer of `Event`s in their order.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <cstdint>
#include <optional>
#include <string>

#include "sampler/sink.hpp"

namespace wick::sampler::wire {

enum class Event : std::uint32_t { hello = 1, module, thread, sample, note, progress, step };
enum class Hello : std::uint32_t { token = 1, name, cpu };
enum class Module : std::uint32_t { id = 1, path, head, is_program };
enum class ThreadField : std::uint32_t { serial = 1, tid, name, ended };
enum class SampleField : std::uint32_t {
    thread = 1,
    places,
    context,
    time,
    value,
    hits,
    metric,
    state,
    gap,
    cut,
    whole
};
enum class StepField : std::uint32_t {
    thread = 1,
    context,
    start,
    end,
    duration,
    self,
    count,
    sequence_id,
    is_continuation,
    is_open
};
// `cpu` is the process's CPU clock, as in `Hello`. It runs on across exec, so the time between two programs shows.
enum class ProgressField : std::uint32_t { used = 1, dropped, cpu };

// The first chunk holds the `Hello` alone.
constexpr std::size_t largest_greeting = 4096, largest_chunk = 64 << 20;

// What the environment tells each process of a run.
struct Invitation {
    std::string socket;  // An abstract name, which every user can see.
    std::string token;   // So this proves that a process belongs to the run.
    uid_t uid = 0;       // And these that the socket is still the run's.
    pid_t pid = 0;
    Request request;

    [[nodiscard]] std::string text() const;
    static std::optional<Invitation> parse(const char* text);

    // Returns the size of the address.
    socklen_t fill(sockaddr_un& address) const;
};

// The peer of a connected socket.
ucred peer_of(int socket);

}  // namespace wick::sampler::wire
