// The socket of a run, served by a thread of wick's own.
#pragma once

#include <pthread.h>

#include <atomic>
#include <condition_variable>
#include <list>

#include "os/descriptor.hpp"
#include "scope/receiver.hpp"

namespace wick::scope {

class Listener {
public:
    // Returns once it listens, or throws `Error`.
    Listener(sampler::wire::Invitation invitation, Receiver& receiver);
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener();

    // Returns once all that has been sent so far is read, with the number of processes that are still connected.
    std::size_t catch_up();

private:
    struct Connection {
        os::Descriptor socket;
        Sender sender;
        std::string unread;
    };

    void serve();
    bool read(Connection& connection);
    void ring();

    sampler::wire::Invitation invitation_;
    Receiver& receiver_;
    pthread_t thread_{};

    std::mutex mutex_;
    std::condition_variable changed_;
    int error_ = -1;  // Until the socket listens or has failed.
    unsigned asked_ = 0, served_ = 0;
    std::size_t connected_ = 0;
    bool stopping_ = false;
};

}  // namespace wick::scope
