#include "sampler/sampler.hpp"

#include <unistd.h>

#include <cstring>
#include <mutex>

#include <wick/error.hpp>

#include "capture/rule_finder.hpp"
#include "os/own_thread.hpp"
#include "os/per_process.hpp"
#include "sampler/capture_setup.hpp"
#include "sampler/collector.hpp"
#include "sampler/private_libunwind.hpp"
#include "sampler/signals.hpp"
#include "sampler/timers.hpp"

namespace wick::sampler {
namespace {

struct Sampler {
    std::mutex lifetime;  // For starting and ending the thread. It comes before `mutex`, and the thread never takes it.
    std::timed_mutex mutex;
    Collector collector;

    pthread_t thread{};
    std::atomic<pid_t> tid = 0;
    std::atomic<bool> running = false, stopping = false, shares_descriptors = false;
    int users = 0;  // Profiles that were opened on other threads, or restarted after a fork.
    std::int64_t fork_time = 0;
    Futex asked = 0, served = 0;
};

os::PerProcess<Sampler> the_sampler;
std::atomic<bool> places_are_ready;
std::array<std::atomic<void (*)()>, 4> restarts;
[[gnu::tls_model("initial-exec")]] thread_local bool on_collector = false, holds_lock_for_fork = false;

void restart_profiles(Sampler& sampler) {
    for (const auto& restart : restarts) {
        try {
            if (void (*function)() = restart) function();
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the child runs on unprofiled.
        }
    }
    sampler.fork_time = 0;
    const std::lock_guard lock(sampler.mutex);
    if (sampler.collector.roster().subscriptions().empty()) set_common_period(0);
}

void collect(void*) {
    Sampler& sampler = *the_sampler;
    on_collector = true;
    sampler.tid = gettid();
    sampler.shares_descriptors = !os::leave_host_descriptors();
    if (sampler.fork_time != 0) restart_profiles(sampler);

    for (bool last = false; !last;) {
        capture::shared.doorbell = 0;
        last = sampler.stopping;
        const std::uint32_t asked = sampler.asked;
        std::int64_t next = capture::now() + capture::second / 4;
        try {
            const std::lock_guard lock(sampler.mutex);
            Roster& roster = sampler.collector.roster();
            const bool has_work = !sampler.shares_descriptors && !(last && roster.subscriptions().empty());
            if (has_work) next = sampler.collector.work(asked != sampler.served || last);
            if (last) {
                roster.close_counters();
                for (const Subscription* subscription : roster.subscriptions()) subscription->sink().collector_ending();
            }
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): what is lost shows as unsampled time.
        }
        if (sampler.served.exchange(asked) != asked) wake(sampler.served);
        if (!last) wait_on(capture::shared.doorbell, 0, next);
    }
}

// Waits for a round that begins after this call.
void ask_collector(Sampler& sampler, std::int64_t deadline = never) {
    Slot* slot = own_slot();
    if (slot != nullptr) slot->waits_for_collector = true;
    const std::uint32_t ticket = ++sampler.asked;
    capture::wake_collector();
    for (std::uint32_t served = 0;
         static_cast<std::int32_t>((served = sampler.served) - ticket) < 0 && sampler.running;) {
        // In slices, since the collector may be parked meanwhile.
        const std::int64_t time = capture::now();
        if (time >= deadline) break;
        wait_on(sampler.served, served, std::min(deadline, time + capture::second / 10));
    }
    if (slot != nullptr) slot->waits_for_collector = false;
}

int start_collector(Sampler& sampler) {
    sampler.stopping = false;
    const int error = os::start_own_thread(sampler.thread, collect, nullptr);
    sampler.running = error == 0;
    return error;
}

void stop_collector(Sampler& sampler) {
    if (!sampler.running) return;
    sampler.stopping = true;
    capture::wake_collector();
    os::join_own_thread(sampler.thread);
    sampler.running = false;
}

void add_user(Sampler& sampler) {
    check_libunwind_is_loaded();
    prepare_places();
    const std::lock_guard lock(sampler.lifetime);
    if (const int error = sampler.running ? 0 : start_collector(sampler)) {
        throw Error(std::string("cannot start wick's collector thread: ") +
                    (error == ENOTRECOVERABLE ? "the process was forked halfway through a dlopen or a dlclose"
                                              : std::strerror(error)));
    }
    install_handlers();
    ++sampler.users;
}

void remove_user(Sampler& sampler) {
    const std::lock_guard lock(sampler.lifetime);
    if (--sampler.users != 0) return;
    stop_collector(sampler);
    // Lets go of the threads that were watched.
    const std::lock_guard state_lock(sampler.mutex);
    sampler.collector = {};
}

void begin(Sampler& sampler, Subscription& subscription) {
    std::unique_lock lock(sampler.mutex);
    const bool needs_tending = sampler.collector.roster().add(subscription);
    if (!on_collector && (needs_tending || sampler.served == 0)) {
        lock.unlock();
        ask_collector(sampler);
        lock.lock();
    }
    if (sampler.shares_descriptors) {
        throw Error("cannot start profiling: close_range is refused. wick needs it, and Linux 5.9 or later");
    }
    if (subscription.request().paused) subscription.pause();
    subscription.begin(on_collector ? sampler.fork_time : 0);
}

std::unique_lock<std::timed_mutex> finish_round(Sampler& sampler, Subscription& subscription) {
    const bool asks = subscription.needs_collector() && !on_collector;
    if (asks) ask_collector(sampler);
    std::unique_lock lock(sampler.mutex);
    if (!asks || !sampler.running) sampler.collector.drain();
    sampler.collector.report_progress(subscription);
    return lock;
}

// An allocator that does not prepare for a fork is safe in a host with one thread, and has to stay so: the collector
// must not be inside it. The wait is short, since an allocator that does prepare may be keeping the collector waiting.
void before_fork() {
    Sampler& sampler = *the_sampler;
    holds_lock_for_fork = sampler.running && sampler.mutex.try_lock_for(std::chrono::milliseconds(20));
    capture::close_rule_finder_for_fork();
}

void after_fork_in_parent() {
    capture::open_rule_finder_in_parent();
    if (holds_lock_for_fork) the_sampler->mutex.unlock();
}

// It allocates nothing: the host's allocator may still be locked.
void after_fork_in_child() {
    const std::int64_t period = common_period();
    claim_state();
    capture::open_rule_finder_in_child();
    os::forget_own_threads();
    os::begin_new_process();
    empty_ring_in_child();
    forget_pauses_in_child();
    forget_common_period_in_child();
    keep_only_own_slot_in_child();
    if (restarts.front() == nullptr || period == 0) return;

    Sampler& sampler = *the_sampler;
    sampler.fork_time = capture::now();
    sampler.users = 1;
    set_common_period(period);
    if (start_collector(sampler) != 0) set_common_period(0);
}

}  // namespace

void prepare_sampler() {
    ask_loader();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void prepare_places() {
    if (places_are_ready.load(std::memory_order_acquire)) return;
    const std::lock_guard lock(the_sampler->lifetime);
    if (!places_are_ready) prepare_capture();
    places_are_ready = true;
}

void subscribe(Subscription& subscription) {
    Sampler& sampler = *the_sampler;
    if (on_collector) return begin(sampler, subscription);
    add_user(sampler);
    try {
        begin(sampler, subscription);
    } catch (...) {
        std::unique_lock lock(sampler.mutex);
        sampler.collector.roster().remove(subscription);
        lock.unlock();
        remove_user(sampler);
        throw;
    }
}

void catch_up(Subscription& subscription, const std::function<void()>& take) {
    const auto lock = finish_round(*the_sampler, subscription);
    subscription.deliver_steps(the_sampler->collector.roster().threads(), true);
    take();
}

void unsubscribe(Subscription& subscription) {
    if (!subscription.is_of_this_process()) return;
    Sampler& sampler = *the_sampler;
    std::unique_lock lock(sampler.mutex);
    subscription.end();
    try {
        subscription.deliver_steps(sampler.collector.roster().threads(), true);
        subscription.close_steps();
        lock.unlock();
        lock = finish_round(sampler, subscription);
    } catch (const std::bad_alloc&) {
        if (!lock) lock.lock();
    }
    sampler.collector.roster().remove(subscription);
    lock.unlock();
    if (!subscription.began_at_fork()) remove_user(sampler);
}

void flush() {
    if (!state_is_ours() || on_collector) return;
    Sampler& sampler = *the_sampler;
    if (!sampler.running) return;
    ask_collector(sampler, capture::now() + capture::second / 2);
}

void restart_in_children(void (*restart)()) {
    for (auto& entry : restarts) {
        if (void (*found)() = nullptr; entry.compare_exchange_strong(found, restart) || found == restart) return;
    }
}

std::optional<pid_t> collector_tid() {
    return the_sampler->running ? std::optional(the_sampler->tid.load()) : std::nullopt;
}

bool park_collector() {
    Sampler& sampler = *the_sampler;
    std::unique_lock lock(sampler.lifetime);
    if (!sampler.running) return false;
    stop_collector(sampler);
    // A join returns a moment before the kernel has let go of the thread.
    while (capture::system_call(SYS_tgkill, getpid(), sampler.tid.load(), 0) == 0) sched_yield();
    lock.release();
    return true;
}

void unpark_collector() {
    Sampler& sampler = *the_sampler;
    // After unshare(CLONE_NEWPID) this fails. Each profile then drains the ring itself as it ends.
    if (start_collector(sampler) != 0) new_threads_wait = false;
    sampler.lifetime.unlock();
}

}  // namespace wick::sampler
