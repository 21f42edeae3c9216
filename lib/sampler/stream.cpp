#include "sampler/stream.hpp"

#include <poll.h>

#include <bitset>
#include <cerrno>
#include <cstring>
#include <protozero/pbf_builder.hpp>
#include <set>

#include "os/descriptor.hpp"
#include "os/per_process.hpp"
#include "sampler/capture_setup.hpp"
#include "sampler/hooks.hpp"
#include "sampler/sampler.hpp"
#include "sampler/subscription.hpp"
#include "sampler/wire.hpp"

namespace wick::sampler {
namespace {

using namespace wire;
using Events = protozero::pbf_builder<Event>;
template <class Fields>
using Message = protozero::pbf_builder<Fields>;

// While `wick run` is stopped or slow, this much may wait. Samples beyond it count as dropped.
constexpr std::size_t longest_backlog = 16 << 20;

const Invitation* invitation = nullptr;

std::int64_t process_cpu() {
    timespec time{};
    capture::system_call(SYS_clock_gettime, CLOCK_PROCESS_CPUTIME_ID, &time);
    return capture::nanoseconds(time);
}

class Stream final : public Sink {
public:
    void start(bool at_fork) {
        subscribe(subscription_);
        // The collector may be past its first round, in which it does not connect.
        start_cpu_ = at_fork ? 0 : process_cpu();
    }

    void sample(const Sample& sample) override {
        if (events_.size() + unsent_.size() > longest_backlog) {
            dropped_ += sample.hits;
            return;
        }
        if (known_threads_.insert(sample.thread->serial).second) thread_changed(*sample.thread, false);
        for (const capture::Place place : sample.places) seen_modules_[capture::module_of(place)] = true;

        Events events(events_);
        Message<SampleField> message(events, Event::sample);
        message.add_uint32(SampleField::thread, sample.thread->serial);
        // As bytes, since a packed field is left out when it is empty, and a gap has no places.
        message.add_bytes(SampleField::places, reinterpret_cast<const char*>(sample.places.data()),
                          sample.places.size_bytes());
        message.add_bytes(SampleField::context, sample.context.data(), sample.context.size());
        message.add_int64(SampleField::time, sample.time);
        message.add_int64(SampleField::value, sample.value);
        message.add_uint32(SampleField::hits, sample.hits);
        message.add_uint32(SampleField::metric, sample.metric);
        message.add_uint32(SampleField::state, static_cast<std::uint32_t>(sample.state));
        message.add_uint32(SampleField::gap, static_cast<std::uint32_t>(sample.gap));
        message.add_bool(SampleField::cut, sample.cut);
        message.add_bool(SampleField::whole, sample.whole);
    }

    void step(const StepRun& run, const Thread& thread) override {
        if (events_.size() + unsent_.size() > longest_backlog) return note("some runs of steps were dropped");
        if (known_threads_.insert(thread.serial).second) thread_changed(thread, false);
        Events events(events_);
        Message<StepField> message(events, Event::step);
        message.add_uint32(StepField::thread, thread.serial);
        message.add_bytes(StepField::context, run.context.data(), run.context.size());
        message.add_int64(StepField::start, run.start);
        message.add_int64(StepField::end, run.end);
        message.add_int64(StepField::duration, run.duration);
        message.add_int64(StepField::self, run.self);
        message.add_uint64(StepField::count, run.count);
        message.add_uint64(StepField::sequence_id, run.sequence_id);
        message.add_bool(StepField::is_continuation, run.is_continuation);
        message.add_bool(StepField::is_open, run.is_open);
    }

    void thread_changed(const Thread& thread, bool ended) override {
        if (!known_threads_.contains(thread.serial)) return;
        if (ended) known_threads_.erase(thread.serial);
        Events events(events_);
        Message<ThreadField> message(events, Event::thread);
        message.add_uint32(ThreadField::serial, thread.serial);
        message.add_int32(ThreadField::tid, thread.tid);
        message.add_string(ThreadField::name, thread.name);
        message.add_bool(ThreadField::ended, ended);
    }

    void note(std::string_view text) override {
        if (notes_.emplace(text).second) Events(events_).add_string(Event::note, text.data(), text.size());
    }

    void progress(const Progress& progress) override {
        used_ += progress.used;
        dropped_ += progress.dropped;
    }

    bool round_ended(bool urgent) override {
        if (start_cpu_ < 0) return true;
        if (unsent_.size() < longest_backlog || urgent) close_chunk();
        return (socket_ || connect()) && send(urgent);
    }

    // The next collector connects anew.
    void collector_ending() override {
        socket_ = {};
        start_cpu_ = reported_cpu_;
        said_hello_ = false;
        unsent_.clear();
        sent_modules_.reset();
        known_threads_.clear();
    }

private:
    void close_chunk() {
        std::string chunk;
        Events events(chunk);
        if (!std::exchange(said_hello_, true)) greet();
        const auto fresh = seen_modules_ & ~sent_modules_;
        for (capture::ModuleId id = 1; fresh.any() && id < fresh.size(); ++id) {
            if (!fresh[id]) continue;
            const ModuleFile file = find_module_file(id);
            Message<Module> message(events, Event::module);
            message.add_uint32(Module::id, id);
            message.add_string(Module::path, file.path);
            message.add_bytes(Module::head, file.head);
            message.add_bool(Module::is_program, file.is_program);
        }
        seen_modules_[capture::no_module] = true;
        sent_modules_ = seen_modules_;
        chunk += events_;
        events_.clear();
        {
            Message<ProgressField> message(events, Event::progress);
            message.add_int64(ProgressField::used, std::exchange(used_, 0));
            message.add_uint64(ProgressField::dropped, std::exchange(dropped_, 0));
            message.add_int64(ProgressField::cpu, reported_cpu_ = process_cpu());
        }
        queue(chunk);
    }

    void greet() {
        std::string chunk;
        Events events(chunk);
        {
            Message<Hello> hello(events, Event::hello);
            hello.add_string(Hello::token, invitation->token);
            hello.add_string(Hello::name, program_);
            hello.add_int64(Hello::cpu, start_cpu_);
        }
        queue(chunk);
    }

    void queue(const std::string& chunk) {
        const auto size = static_cast<std::uint32_t>(chunk.size());
        unsent_.append(reinterpret_cast<const char*>(&size), sizeof size).append(chunk);
    }

    bool connect() {
        socket_ = os::Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
        sockaddr_un address;
        const socklen_t size = invitation->fill(address);
        if (::connect(socket_.get(), reinterpret_cast<sockaddr*>(&address), size) != 0) return false;
        const ucred peer = peer_of(socket_.get());
        return peer.uid == invitation->uid || peer.pid == invitation->pid;
    }

    // False if `wick run` has gone.
    bool send(bool urgent) {
        while (!unsent_.empty()) {
            const ssize_t sent = ::send(socket_.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
            if (sent < 0 && errno != EAGAIN && errno != EINTR) return false;
            unsent_.erase(0, static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
            pollfd room{socket_.get(), POLLOUT, 0};
            if (!unsent_.empty() && poll(&room, 1, urgent ? 200 : 5) <= 0) break;
        }
        return true;
    }

    Subscription subscription_{invitation->request, *this};
    std::string program_{std::string_view(program_invocation_short_name).substr(0, 64)};
    os::Descriptor socket_;
    std::string events_, unsent_;
    std::bitset<capture::module_limit> seen_modules_, sent_modules_;
    std::set<std::uint32_t> known_threads_;
    std::set<std::string, std::less<>> notes_;
    std::atomic<std::int64_t> start_cpu_ = -1;
    std::int64_t reported_cpu_ = 0, used_ = 0;
    std::uint64_t dropped_ = 0;
    bool said_hello_ = false;
};

// It lives as long as the process.
void start_stream(bool at_fork) {
    auto stream = std::make_unique<Stream>();
    stream->start(at_fork);
    os::abandon(stream.release());
}

}  // namespace
}  // namespace wick::sampler

void wick_join_run(const char* text) {
    using namespace wick::sampler;
    const int error = errno;
    try {
        if (std::optional<wire::Invitation> parsed = wire::Invitation::parse(text)) {
            invitation = new wire::Invitation(std::move(*parsed));
            activate();
            start_stream(false);
            restart_in_children([] { start_stream(true); });
        }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): `wick run` reports the time that it did not see.
    }
    errno = error;
}

void wick_flush_run() {
    if (wick::sampler::invitation != nullptr) wick::sampler::flush();
}
