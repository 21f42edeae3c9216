// Gathers what the processes of a run send, into one profile.
#pragma once

#include <protozero/data_view.hpp>

#include <mutex>
#include <unordered_map>

#include "sampler/wire.hpp"
#include "scope/naming.hpp"

namespace wick::scope {

// What one connection has said so far.
struct Sender {
    pid_t pid = 0;
    bool admitted = false;
    std::string program;
    std::unordered_map<capture::ModuleId, capture::ModuleId> modules;

    struct Thread {
        struct Entry {
            std::uint32_t index = 0;
            unsigned piece = 0;  // The index holds in this piece of the profile.
        };

        sampler::Thread info;
        std::vector<Entry> entries;  // One for each tap.
    };
    std::unordered_map<std::uint32_t, Thread> threads;
};

class Receiver {
public:
    // Each tap gets everything, and is taken at its own pace.
    Receiver(const sampler::wire::Invitation& invitation, std::size_t taps);

    // False if the sender does not belong to the run, or makes no sense.
    bool read_chunk(Sender& sender, std::string_view chunk);

    // The kernel has counted this much CPU time for the program and all that it has waited for.
    void program_ended(std::int64_t cpu);
    void note(std::string_view text);

    Recording take(std::size_t tap, const Origin& origin);

private:
    struct Tap {
        RawProfile raw;
        unsigned piece = 1;
    };

    Sender::Thread& thread_of(Sender& sender, std::uint32_t serial) const;
    void read_hello(Sender& sender, protozero::data_view bytes);
    void read_module(Sender& sender, protozero::data_view bytes);
    void read_thread(Sender& sender, protozero::data_view bytes);
    void read_sample(Sender& sender, protozero::data_view bytes);
    void read_step(Sender& sender, protozero::data_view bytes);
    Sender::Thread& listed_thread(Sender& sender, std::uint32_t serial);
    void read_progress(const Sender& sender, protozero::data_view bytes);
    void forget_ended_processes();

    std::string token_;
    std::uint8_t last_metric_;
    ModuleTable modules_;

    std::mutex mutex_;
    std::vector<Tap> taps_;
    std::map<std::pair<std::string, std::string>, capture::ModuleId> module_ids_;
    std::unordered_map<pid_t, std::int64_t> last_cpu_;
    std::vector<pid_t> gone_;  // Those of them that had ended at the last `take`.
    std::int64_t seen_cpu_ = 0;
    bool has_heard_ = false;
    std::vector<capture::Place> places_;
};

}  // namespace wick::scope
