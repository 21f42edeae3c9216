// A C++ plugin that knows nothing of wick.
#include <pthread.h>

#include <array>
#include <stdexcept>

namespace {

// Too large for the room that threads have from their start.
thread_local std::array<volatile int, 4096> counts;

struct Mark {
    bool& done;
    ~Mark() { done = true; }
};

}  // namespace

extern "C" bool count_in_tls(int rounds) {
    const int before = counts.back();
    for (int round = 0; round < rounds; ++round) counts.back() = counts.back() + 1;
    return counts.back() == before + rounds;
}

extern "C" bool throw_inside(int) {
    bool destroyed = false;
    try {
        const Mark mark{destroyed};
        throw std::runtime_error("expected");
    } catch (const std::runtime_error&) {
        return destroyed;
    }
}

// A thread's body. It sets the bool that it is given as its stack unwinds.
extern "C" void* exit_thread(void* destroyed) {
    const Mark mark{*static_cast<bool*>(destroyed)};
    pthread_exit(destroyed);
}
