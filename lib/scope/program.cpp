#include <wick/program.hpp>

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <cerrno>
#include <cstring>
#include <random>

#include "os/own_thread.hpp"
#include "scope/launch.hpp"
#include "scope/listener.hpp"
#include "scope/pump.hpp"
#include "scope/request.hpp"

namespace wick {
namespace {

sampler::wire::Invitation invitation_for(const Options& options) {
    if (options.threads != Threads::all || options.paused) {
        throw Error("another program is profiled whole: threads must be all, and paused false");
    }
    std::array<std::uint64_t, 3> random{};
    if (getentropy(random.data(), sizeof random) != 0) throw Error("cannot get random numbers from the kernel");
    return {fmt::format("wick-{:x}", random[0]), fmt::format("{:x}{:x}", random[1], random[2]), geteuid(), getpid(),
            scope::request_for(options)};
}

// Arguments can hold secrets and profiles get shared, so the title has only one that names a file, such as a script.
scope::Origin origin_of(const std::vector<std::string>& command, const Options& options) {
    if (command.empty()) throw Error("there is no program to run");
    if (!options.name.empty()) return {options.name};
    const std::string name = std::filesystem::path(command.front()).filename();
    std::error_code ignored;
    const bool has_file = command.size() > 1 && std::filesystem::is_regular_file(command[1], ignored);
    return {name, has_file ? name + " " + std::filesystem::path(command[1]).filename().string() : name};
}

// Holds back the signals that are meant for the program. Those that stop a job stop this process along with it.
class HeldSignals {
public:
    HeldSignals() {
        sigfillset(&held_);
        for (const int signal : {SIGTSTP, SIGTTIN, SIGTTOU}) sigdelset(&held_, signal);
        pthread_sigmask(SIG_BLOCK, &held_, &before_.mask);
        // Were it ignored, the program's status would be lost.
        const struct sigaction by_default{};
        sigaction(SIGCHLD, &by_default, &before_.on_child);
    }
    HeldSignals(const HeldSignals&) = delete;
    HeldSignals& operator=(const HeldSignals&) = delete;
    ~HeldSignals() {
        while (next({0, 0}).si_signo != 0) {
        }
        sigaction(SIGCHLD, &before_.on_child, nullptr);
        pthread_sigmask(SIG_SETMASK, &before_.mask, nullptr);
    }

    // Its number is 0 if none has come in time.
    [[nodiscard]] siginfo_t next(const timespec& timeout) const {
        siginfo_t info{};
        return sigtimedwait(&held_, &info, &timeout) > 0 ? info : siginfo_t{};
    }
    [[nodiscard]] const scope::InheritedSignals& before() const { return before_; }

private:
    sigset_t held_{};
    scope::InheritedSignals before_{};
};

// The terminal signals the whole job, so the program has those already. Its hangup goes to the session's leader alone.
bool is_for_program(const siginfo_t& info, pid_t program) {
    if (info.si_signo == 0 || info.si_signo == SIGCHLD) return false;
    if (info.si_code <= 0) return info.si_pid != program && info.si_pid != getpid();
    return info.si_signo == SIGALRM || (info.si_signo == SIGHUP && getsid(0) == getpid());
}

// They end when it does.
class Pumps {
public:
    Pumps(const std::vector<Feed>& feeds, const std::string& name) {
        for (const Feed& feed : feeds) pumps_.push_back(std::make_shared<scope::Pump>(feed, name));
    }
    Pumps(const Pumps&) = delete;
    Pumps& operator=(const Pumps&) = delete;
    ~Pumps() {
        for (const auto& pump : pumps_) pump->ask_to_stop();
        for (const auto& pump : pumps_) pump->wait_until_stopped(scope::Pump::Time::max());
    }

    void start(const std::function<Recording(std::size_t feed)>& take) const {
        for (std::size_t feed = 0; feed < pumps_.size(); ++feed) {
            scope::Pump::start(pumps_[feed], [take, feed](bool) { return take(feed); });
        }
    }

private:
    std::vector<std::shared_ptr<scope::Pump>> pumps_;
};

std::int64_t nanoseconds(const timeval& time) { return (time.tv_sec * 1'000'000 + time.tv_usec) * 1000; }

}  // namespace

struct Program::Inner {
    Inner(const std::vector<std::string>& command, const Options& options, const Takers& takers)
        : origin(origin_of(command, options)),
          invitation(invitation_for(options)),
          own_tap(takers.caller ? std::optional(takers.feeds.size()) : std::nullopt),
          receiver(invitation, takers.feeds.size() + (own_tap ? 1 : 0)),
          pumps(takers.feeds, origin.name),
          pid(scope::launch(scope::find_program(command.front()), command, preload.get(), invitation.text(),
                            signals.before())) {}

    Inner(const Inner&) = delete;
    Inner& operator=(const Inner&) = delete;
    ~Inner() {
        if (ended) return;
        kill(pid, SIGKILL);
        waitpid(pid, nullptr, 0);
    }

    void wait_for_exit() {
        rusage usage{};
        pid_t result = 0;
        while ((result = wait4(pid, &status, WNOHANG, &usage)) == 0) {
            // With a timeout, since another thread may receive the SIGCHLD.
            const siginfo_t info = signals.next({1, 0});
            if (is_for_program(info, pid)) kill(pid, info.si_signo);
        }
        wait_error = result < 0 ? errno : 0;
        listener.catch_up();
        receiver.program_ended(nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime));
        // Also after a failure: `pid` may have been reused, so the destructor must not kill it.
        ended = true;
    }

    Recording take(std::size_t tap) {
        const bool had_ended = ended;
        if (listener.catch_up() > 0 && had_ended) receiver.note("the program left processes running");
        Recording recording;
        os::run_aside([&] { recording = receiver.take(tap, {origin.name, origin.title, {}, tap == own_tap}); });
        return recording;
    }

    scope::Origin origin;
    sampler::wire::Invitation invitation;
    scope::PreloadPath preload;
    std::optional<std::size_t> own_tap;  // The one after those of the feeds.
    scope::Receiver receiver;
    scope::Listener listener{invitation, receiver};
    std::atomic<bool> ended = false;
    Pumps pumps;
    HeldSignals signals;
    pid_t pid;
    int status = 0;
    int wait_error = 0;  // The errno value of a failed wait4.
};

Program::Program(const std::vector<std::string>& command, const Options& options, const Takers& takers)
    : inner_(std::make_unique<Inner>(command, options, takers)) {
    inner_->pumps.start([run = inner_.get()](std::size_t feed) { return run->take(feed); });
}

Program::~Program() = default;

int Program::wait() {
    if (!inner_->ended) inner_->wait_for_exit();
    if (inner_->wait_error == 0) return inner_->status;
    throw Error(fmt::format(
        "cannot get the exit status of process {}: wait4 failed: {}{}", inner_->pid, std::strerror(inner_->wait_error),
        inner_->wait_error == ECHILD ? "; another wait call reaped it, or SIGCHLD is ignored" : ""));
}

void Program::wait_for_descendants() {
    // A process takes a moment to connect after a fork or an exec.
    for (int quiet_looks = 0; quiet_looks < 3;) {
        const int signal = inner_->signals.next({0, 100'000'000}).si_signo;
        if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT) return;
        quiet_looks = inner_->listener.catch_up() == 0 ? quiet_looks + 1 : 0;
    }
}

Recording Program::take() { return inner_->own_tap ? inner_->take(*inner_->own_tap) : Recording(); }

}  // namespace wick
